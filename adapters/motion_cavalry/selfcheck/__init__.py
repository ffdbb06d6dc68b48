"""Cavalry's part of `motion-broker selfcheck`."""
