"""FBX and GLB files, which the app reads. Each is first tried in a tab of its own."""
