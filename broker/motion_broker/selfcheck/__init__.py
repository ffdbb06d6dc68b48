"""Tries the tools in a scratch scene of a running app, and reports without private names."""
