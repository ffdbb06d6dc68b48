"""The adapter for Cascadeur."""
