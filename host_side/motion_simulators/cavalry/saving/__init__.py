"""The app's save-file form, for scene files, `serialise` and copies."""
