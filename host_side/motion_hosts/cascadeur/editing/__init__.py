"""Verified edits, rollback, snapshots and the recovery gate. Start at transaction.py."""
