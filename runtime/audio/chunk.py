"""A stretch of spoken audio, with its text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]


class Word(NamedTuple):
    text: str  # as it stands in the source, with its punctuation
    start: float  # seconds
    end: float


@dataclass(frozen=True, eq=False)
class Chunk:
    """Mono audio in ±1. The chunks of one sentence share its number and text; a pause has no text."""

    samples: Samples
    sample_rate: int
    text: str  # as spoken: numbers spelled out, marks removed
    source: str  # in the user's own words
    sentence: int
    words: tuple[Word, ...] = ()  # timed from this chunk's start; none if the engine does not know when

    @property
    def duration(self) -> float:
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
