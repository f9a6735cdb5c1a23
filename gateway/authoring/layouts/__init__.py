"""Layout files: reading them, laying them over a pipeline, and writing a drawing as one."""
