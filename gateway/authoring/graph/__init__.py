"""The one set of changes to a pipeline's graph, and its drawing. Both views and layout files go through it."""
