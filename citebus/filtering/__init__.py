"""Filters on metadata, and expressions over candidates."""
