"""Real brokers and simulators in a temporary home, for the benchmarks and the tests."""
