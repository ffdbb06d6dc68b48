"""What every other part builds on: errors, messages, the home folder, files and locks."""
