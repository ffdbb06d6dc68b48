"""Connects clients and apps to the broker, and finds out why they are not connected."""
