"""What synthesis gives back."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .audio.chunk import Chunk, Samples, Word, words_of
from .audio.encode import write_audio

__all__ = ["Chunk", "Samples", "Speech", "Word", "words_of"]


@dataclass(frozen=True, eq=False)
class Speech:
    """A whole text, spoken.

    Attributes:
        chunks: One for each sentence or pause.
        sample_rate: In Hz.
        voice: The main voice's id, MODEL/NAME.
        cached: Whether all of it came from the phrase cache.
        warnings: What was left out or changed, in words.
    """

    chunks: tuple[Chunk, ...]
    sample_rate: int
    voice: str
    cached: bool
    warnings: tuple[str, ...]

    @property
    def samples(self) -> Samples:
        """Mono float32, in ±1."""
        return np.concatenate([np.empty(0, np.float32), *(chunk.samples for chunk in self.chunks)])

    @property
    def duration(self) -> float:
        """In seconds."""
        return sum(chunk.duration for chunk in self.chunks)

    @property
    def words(self) -> list[Word]:
        """Timed from the start of the speech."""
        return words_of(self.chunks)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format that its suffix names, such as .wav or .mp3. It appears once whole."""
        write_audio(Path(path), self.chunks, self.sample_rate)
