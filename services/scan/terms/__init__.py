"""Reads a contract's row in the register: its parties, dates, renewals and law."""
