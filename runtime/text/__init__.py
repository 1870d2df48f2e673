"""The text front end that every engine shares: clean, detect language, spell out, split."""

from typing import TYPE_CHECKING, Any

from .characters import FLUSH
from .language import normalise_language
from .lexicon import Lexicon
from .readings import Entry
from .segment import Run, Segment

if TYPE_CHECKING:
    from .reader import Options, read

__all__ = ["FLUSH", "Entry", "Lexicon", "Options", "Run", "Segment", "normalise_language", "read"]


def __getattr__(name: str) -> Any:
    """The reader's patterns would add a quarter to a launch, so they wait for their first use."""
    if name not in ("Options", "read"):
        raise AttributeError(name)
    from . import reader

    return getattr(reader, name)
