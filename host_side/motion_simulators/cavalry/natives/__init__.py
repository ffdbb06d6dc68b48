"""The calls that scripts can make, by subject."""
