"""`sim`: what an artist, or bad luck, can do to the app. See docs/simulator-cascadeur.md."""
