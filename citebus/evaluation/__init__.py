"""Measures pipelines against labelled questions, and finds their thresholds."""
