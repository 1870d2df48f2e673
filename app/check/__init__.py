"""Intelligibility: speak known sentences, have Whisper write them down, and count the errors."""
