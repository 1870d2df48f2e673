"""The text front end that every engine shares: clean, detect language, spell out, split."""

from .characters import FLUSH
from .language import normalise_language
from .lexicon import Lexicon
from .reader import Options, read
from .readings import Entry
from .segment import Run, Segment

__all__ = ["FLUSH", "Entry", "Lexicon", "Options", "Run", "Segment", "normalise_language", "read"]
