"""Goes once epub.py imports from runtime."""

from ...runtime.system.encoding import decode_text

__all__ = ["decode_text"]
