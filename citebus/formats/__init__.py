"""How definitions, records, names, grants and metadata are written and read."""
