"""Layout files of the pipeline editor, and what they do to the default pipeline."""
