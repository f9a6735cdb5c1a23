"""What is particular to a run that answers a question or searches."""
