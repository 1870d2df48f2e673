"""A stretch of spoken audio, with its text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..messages import Message

Samples = NDArray[np.float32]


class Word(NamedTuple):
    text: str  # as it stands in the source, with its punctuation
    start: float  # seconds
    end: float


@dataclass(frozen=True, eq=False)
class Chunk:
    """A stretch of audio. The chunks of one sentence share its number and text; a pause has no text.

    Attributes:
        samples: Mono float32, in ±1.
        sample_rate: In Hz.
        text: As spoken, with numbers spelled out and marks removed.
        source: The same in the user's own words.
        sentence: Its number in the request, from 0.
        words: Timed from this chunk's start. Empty if the voice does not know when it says them.
        warnings: What has gone wrong with its sentence so far.
    """

    samples: Samples
    sample_rate: int
    text: str
    source: str
    sentence: int
    words: tuple[Word, ...] = ()
    warnings: tuple[Message, ...] = ()

    @property
    def duration(self) -> float:
        """In seconds."""
        return len(self.samples) / self.sample_rate


def words_of(chunks: Iterable[Chunk], start: float = 0.0) -> list[Word]:
    """The words of chunks that are played one after another from `start`, to the millisecond."""
    words = []
    for chunk in chunks:
        words += [
            Word(text, round(start + begin, 3), round(start + end, 3)) for text, begin, end in chunk.words
        ]
        start += chunk.duration
    return words
