"""The one engine for models that sample speech tokens. A family gives a network, and each sentence's plan."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..engines import Report, Step, Steps, Utterance
from ..errors import TooLarge
from ..settings import Settings
from ..speech import Samples
from ..system.machine import MB
from .batching import DecodeBatch, Network, Prompt, Sampler, Sequence
from .lengths import Lengths, length_warnings
from .sessions import Sessions

FIRST_TRY, SECOND_TRY = range(2)  # each has random numbers of its own; a family's others follow


@dataclass(frozen=True)
class SentencePlan:
    prompt: Prompt
    lengths: Lengths
    sampler: Callable[[np.random.Generator], Sampler]
    chunk_ends: Iterable[int]  # the counts of tokens at which a chunk is streamed
    render: Callable[[list[Any], bool], Steps]  # given all tokens so far, and whether they are the last
    audible: Callable[[list[Any]], list[Any]] = list  # the tokens that are counted and rendered
    together: int | None = None  # the most sentences to decode at once, if fewer than the settings allow
    may_babble: bool = False  # reaching the cap is as implausible as ending early


class TokenEngine(ABC):
    reentrant = False  # its sentences share the network's steps instead
    stage = "lm"
    positions: float = math.inf  # the longest sequence that the network can read

    def __init__(self, sessions: Sessions, network: Network, settings: Settings, memory: float) -> None:
        self.sessions, self.memory = sessions, int(memory)
        self.batch = DecodeBatch(network, settings.kv_cache_mb * MB)

    @abstractmethod
    def plan(self, utterance: Utterance) -> SentencePlan: ...

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        steps = self._speak(self.plan(utterance), utterance, report)
        next(steps)  # it is in the batch now, so other sentences' steps may carry it along
        return steps

    def unload(self) -> None:
        self.batch.evict_all()
        self.batch.network.unload()
        self.sessions.unload()

    def _speak(self, plan: SentencePlan, utterance: Utterance, report: Report) -> Steps:
        """Implausibly few or many tokens are sampled again, unless some have been heard."""
        lengths, streamed = plan.lengths, False
        if plan.prompt.length + lengths.most > self.positions:
            raise TooLarge("prompt_too_long")

        def queue(attempt: int) -> Sequence:
            self.batch.add(
                new := Sequence(plan.prompt, plan.sampler(utterance.random(attempt)), lengths.expected)
            )
            return new

        def until(count: float, together: int | None) -> Generator[Step, None, list[Any]]:
            while not sequence.ended and len(plan.audible(sequence.tokens)) < count:
                self.batch.step(sequence, together)
                yield Step(self.stage)
            return sequence.tokens

        def is_plausible(tokens: list[Any]) -> bool:
            return len(tokens) >= lengths.plausible and not (plan.may_babble and len(tokens) >= lengths.most)

        sequence = queue(FIRST_TRY)
        try:
            yield Step(self.stage)
            for end in plan.chunk_ends:
                tokens = plan.audible((yield from until(end, plan.together if streamed else 1)))
                if len(tokens) < end:
                    break
                yield from plan.render(tokens[:end], False)
                streamed = True
            tokens = yield from until(math.inf, plan.together)
            report.batch_size = sequence.batch_size
            if not (streamed or is_plausible(tokens)):
                sequence = queue(SECOND_TRY)
                second = yield from until(math.inf, plan.together)
                tokens = max(tokens, second, key=lambda each: (is_plausible(each), len(each)))
        finally:
            self.batch.discard(sequence)
        report.warnings += length_warnings(utterance.segment.text, len(tokens), lengths)
        yield from plan.render(plan.audible(tokens), True)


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
