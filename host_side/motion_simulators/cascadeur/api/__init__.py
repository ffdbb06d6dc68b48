"""The `csc` classes. Every public name here exists in the real module."""
