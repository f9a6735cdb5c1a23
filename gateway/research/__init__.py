"""Runs research pipelines, on the executor that runs all others."""
