"""Reference files and citation styles."""
