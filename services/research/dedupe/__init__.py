"""Finds the records that are one paper."""
