"""The text front end that every engine shares: clean, detect language, spell out, split."""

from .characters import FLUSH
from .language import normalise_language
from .lexicon import Entry, Lexicon
from .reader import read
from .segment import Run, Segment

__all__ = ["FLUSH", "Entry", "Lexicon", "Run", "Segment", "normalise_language", "read"]
