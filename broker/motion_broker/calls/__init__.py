"""One call's way to a host and back."""
