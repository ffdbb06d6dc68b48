"""Runs inside Cascadeur. Imports here are relative, so the folder works under any name."""
