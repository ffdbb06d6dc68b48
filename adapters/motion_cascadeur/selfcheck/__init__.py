"""Cascadeur's part of `motion-broker selfcheck`."""
