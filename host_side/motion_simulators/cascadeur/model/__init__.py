"""The simulated scene: objects, tracks, rigs and history. Knows neither Qt nor `csc`."""
