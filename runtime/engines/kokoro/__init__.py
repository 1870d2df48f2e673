"""Kokoro-82M: English, Mandarin and Japanese, each with a phonemiser of its own, into one graph."""

from .engine import Kokoro as create

__all__ = ["create"]
