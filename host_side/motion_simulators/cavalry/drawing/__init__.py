"""From a scene to outlines, pictures and movie files."""
