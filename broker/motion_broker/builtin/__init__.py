"""The tools that the broker answers by itself."""
