"""What a character is made of, and how it moves. Knows nothing of scenes."""
