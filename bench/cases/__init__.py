"""What `bench.parts.tools` times: a case for every tool, and the scenes that the cases run on."""
