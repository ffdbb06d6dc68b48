"""Motion capture on its way onto a character. Nothing here calls the app."""
