"""Making new voices: from a clip, from the official code's files, or as a blend of others."""

from typing import NamedTuple

from ..voices import Voice


class Made(NamedTuple):
    """A voice that is not saved yet, and what its maker should know."""

    voice: Voice
    warnings: list[str]
