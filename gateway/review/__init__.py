"""What is particular to a run that scans contracts."""
