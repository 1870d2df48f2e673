"""The text front end that every engine shares: clean, detect language, spell out, split.

Import `reader` where it is first needed: compiling its patterns would add a quarter to a launch.
"""

from .characters import FLUSH
from .language import normalise_language
from .lexicon import Lexicon
from .readings import LexiconEntry
from .segment import Run, Segment

__all__ = ["FLUSH", "Lexicon", "LexiconEntry", "Run", "Segment", "normalise_language"]
