"""Measuring a real server through HTTP, with the cache off."""
