"""Decides which documents a question is about."""
