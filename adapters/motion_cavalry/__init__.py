"""The adapter for Cavalry."""
