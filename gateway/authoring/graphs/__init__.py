"""A pipeline as a graph: how it is drawn, and the one set of operations that changes it."""
