"""Talking to a running app: its link, mailbox, channel and leases."""
