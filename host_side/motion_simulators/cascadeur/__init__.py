"""A stand-in for Cascadeur: one process, one Qt event loop, and the `csc` and `events` modules."""
