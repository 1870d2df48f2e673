"""Everything that puts a model on disk."""
