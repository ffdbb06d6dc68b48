"""The `motion-broker` command."""
