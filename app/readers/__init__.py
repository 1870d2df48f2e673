"""A file in, items out: a module for each format."""
