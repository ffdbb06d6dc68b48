"""Characters: what they own, and what their Points and joints stand for."""
