"""Copies of a scene's animation, and the files that keep them. Nothing here changes a scene."""
