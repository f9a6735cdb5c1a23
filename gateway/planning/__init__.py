"""Turns a pipeline into a plan that the executor can run."""
