"""One module per part of the benchmark; each has `run(studio, bench)`."""
