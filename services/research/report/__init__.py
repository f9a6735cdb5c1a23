"""Puts a report together, and writes it out."""
