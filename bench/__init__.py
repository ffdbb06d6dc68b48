"""Benchmarks and the fault harness. Run `python -m bench`."""
