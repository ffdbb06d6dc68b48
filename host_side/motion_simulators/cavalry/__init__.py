"""A strict stand-in for Cavalry 2.7.2 with Stallion open."""
