"""The record of writes that all brokers share."""
