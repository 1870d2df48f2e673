"""Batches that the server runs in the background, and keeps until they are deleted."""
