"""What synthesis gives back."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Chunk:
    """Mono audio in ±1. The chunks of one sentence share its number and text; a pause has no text."""

    samples: Samples
    sample_rate: int
    text: str  # as spoken: numbers spelled out, marks removed
    source: str  # in the user's own words
    sentence: int

    @property
    def duration(self) -> float:
        return len(self.samples) / self.sample_rate


@dataclass(frozen=True, eq=False)
class Speech:
    chunks: tuple[Chunk, ...]
    sample_rate: int
    voice: str
    cached: bool
    warnings: tuple[str, ...]

    @property
    def samples(self) -> Samples:
        return np.concatenate([np.empty(0, np.float32), *(chunk.samples for chunk in self.chunks)])

    @property
    def duration(self) -> float:
        return sum(chunk.duration for chunk in self.chunks)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format that its suffix names."""
        from .audio.encode import write_audio

        write_audio(Path(path), self.chunks, self.sample_rate)
