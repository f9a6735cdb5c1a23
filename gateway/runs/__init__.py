"""What all runs share: their lifecycle, the executor, the calls to nodes, and the events."""
