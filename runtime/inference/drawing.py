"""The steps that every engine which draws speech tokens takes through a sentence."""

from collections.abc import Callable, Generator, Iterable
from typing import Any, Generic, Self

import numpy as np

from ..engines import Report, Step, Steps, Utterance
from ..speech import Samples
from .batching import Batch, Row
from .lengths import Lengths, length_warnings

FIRST_DRAW, SECOND_DRAW = range(2)  # each has random numbers of its own; an engine's others follow


class Drawing(Generic[Row]):
    """A sentence's place in a batch, held for a `with` block. `sequence_for` is given a draw's chances."""

    def __init__(
        self,
        batch: Batch[Row],
        utterance: Utterance,
        lengths: Lengths,
        sequence_for: Callable[[np.random.Generator], Row],
        stage: str = "lm",
    ) -> None:
        self._batch, self._utterance, self._lengths = batch, utterance, lengths
        self._sequence_for, self._stage = sequence_for, stage

    def __enter__(self) -> Self:
        self._queue(FIRST_DRAW)
        return self

    def __exit__(self, *_: object) -> None:
        self._batch.discard(self.sequence)

    def until(self, count: int, together: int | None = None) -> Generator[Step, None, list[Any]]:
        """Its tokens, once it has `count` or has ended. See `Batch.step` for `together`."""
        while len(self.sequence.tokens) < count and not self.sequence.ended:
            self._batch.step(self.sequence, together)
            yield Step(self._stage)
        return self.sequence.tokens

    def finish(
        self, report: Report, together: int | None = None, *, may_redraw: bool, may_babble: bool = False
    ) -> Generator[Step, None, list[Any]]:
        """All its tokens. Too few get a second draw, as do those that reach the cap if it `may_babble`."""
        lengths = self._lengths

        def is_plausible(tokens: list[Any]) -> bool:
            return len(tokens) >= lengths.plausible and not (may_babble and len(tokens) >= lengths.most)

        tokens = yield from self.until(lengths.most + 1, together)
        report.batch_size = self.sequence.batch_size
        if may_redraw and not is_plausible(tokens):
            self._queue(SECOND_DRAW)
            second = yield from self.until(lengths.most + 1, together)
            tokens = max(tokens, second, key=lambda each: (is_plausible(each), len(each)))
        report.warnings += length_warnings(self._utterance.segment.text, len(tokens), lengths)
        return tokens

    def _queue(self, purpose: int) -> None:
        self.sequence = self._sequence_for(self._utterance.random(purpose))
        self._batch.add(self.sequence)


def queued(steps: Steps) -> Steps:
    """Take the first step, which enters a `Drawing`: other sentences' steps may then carry it along."""
    next(steps)
    return steps


def sounded(
    stage: str, pieces: Iterable[Samples], finish: Callable[[Samples], Samples] = np.asarray
) -> Steps:
    """A step for each piece as it is made, then all of them as one chunk."""
    made = []
    for piece in pieces:
        made.append(piece)
        yield Step(stage)
    if made:
        yield Step(stage, finish(np.concatenate(made)))
