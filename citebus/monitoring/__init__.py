"""Metrics, logs and probes. Traces are in citebus.telemetry."""
