"""Agents edit both apps through several brokers while faults are injected; then a check."""
