"""Each module here is loaded at start, and registers its handlers."""
