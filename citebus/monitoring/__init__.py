"""Traces, metrics, logs and probes."""
