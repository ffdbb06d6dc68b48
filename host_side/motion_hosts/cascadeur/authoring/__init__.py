"""The operations of `cascadeur_edit`, and the one verified edit in which they run."""
