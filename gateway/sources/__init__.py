"""Keeps connections in step with the folders and buckets that are their sources."""
