"""A grid: the same questions, put to each of many documents."""
