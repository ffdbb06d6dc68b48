"""The scene and how its values are worked out."""
