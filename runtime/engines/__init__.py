"""The small protocol that every engine follows."""

import hashlib
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar, cast

import numpy as np

from ..inference.sessions import Sessions
from ..messages import Message
from ..speech import Samples, Word
from ..text.segment import Segment
from ..voices.voice import Voice


@dataclass(frozen=True)
class Utterance:
    """One segment to speak, with everything that decides how it sounds."""

    segment: Segment
    voice: Voice
    speed: float = 1.0
    seed: int = 0
    options: Any = None  # its family's own
    held_seconds: float = 0.0  # for benchmarks: an engine that samples tokens makes exactly this much

    def random(self, purpose: int = 0) -> np.random.Generator:
        """Draws that depend on the seed and the words alone, wherever in a request they stand."""
        words = int.from_bytes(hashlib.sha256(self.segment.text.encode()).digest()[:8])
        return np.random.default_rng([self.seed, words, purpose])


@dataclass
class Report:
    """What became of an utterance, besides its audio."""

    warnings: list[Message] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)  # as spoken; set before the audio is yielded
    batch_size: int = 1  # the most sentences that it was decoded with
    seconds: dict[str, float] = field(default_factory=dict)  # of work, by stage; the scheduler fills this in


class Step(NamedTuple):
    """A piece of work done, and any audio it made. Between steps the scheduler may turn to other work."""

    stage: str
    samples: Samples | None = None


Steps = Generator[Step, None, None]
Result = TypeVar("Result")


class Engine(Protocol):
    """Made from a model and the settings, cheaply."""

    sessions: Sessions
    memory: int  # about how many bytes it takes when loaded
    reentrant: bool  # two threads may each take a sentence's steps at once; else only one calls it at a time

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        """Audio at the model's sample rate, within ±1. Called as soon as an utterance is queued."""

    def unload(self) -> None:
        """Free its sessions and arrays. This comes between steps, and they load again when next needed."""


def completed(steps: Generator[Step, None, Result]) -> Result:
    """What steps return, when nothing else needs a turn."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return cast(Result, end.value)
