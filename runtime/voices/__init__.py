"""Voices: choosing, saving and making them."""
