"""Reads from the profiles what a question asks for."""
