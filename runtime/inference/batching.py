"""Continuous batching: sentences that wait are decoded along with the wanted one, nearly free."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .kv_cache import KeyValueCache

Floats = NDArray[np.float32]
# From logits and the tokens so far to the next token, or None for the end. It holds no state, so that a
# sequence which loses its place in the cache starts again, and comes to the same end.
Sampler = Callable[[Floats, list[Any]], Any]


class Prompt(Protocol):
    @property
    def length(self) -> int:
        """Positions before the first sample."""


@dataclass(eq=False)
class Sequence:
    prompt: Any  # its family's `Prompt`
    sampler: Sampler
    expected: int = 0  # about how many tokens it will have
    tokens: list[Any] = field(default_factory=list)
    ended: bool = False
    batch_size: int = 1

    @property
    def length(self) -> int:
        """Tokens of cache that it has, or would start with."""
        return int(self.prompt.length) + len(self.tokens)

    @property
    def to_come(self) -> int:
        """About how many more it will have. One that is overdue may well go on."""
        return max(self.expected - len(self.tokens), len(self.tokens) // 4)

    def sample(self, logits: Floats) -> Any:
        return self.sampler(logits, self.tokens)


class Network(ABC):
    """Each call writes to the cache, moves its `lengths` on and samples: a token, or None for the end."""

    cache: KeyValueCache

    @property
    def overhead(self) -> int:
        """What it holds beside the cache for the longest sequence's sake, in tokens of cache."""
        return 0

    @abstractmethod
    def prefill(self, sequence: Sequence, row: int) -> Any:
        """Read the prompt into an empty row."""

    @abstractmethod
    def step(self, sequences: list[Sequence], first_row: int) -> list[Any]:
        """Read the latest token of each, in neighbouring rows."""

    def rest(self) -> None:  # noqa: B027
        """The cache is empty now."""

    @abstractmethod
    def unload(self) -> None: ...


def peak_length(batch: list[Sequence]) -> int:
    """The most cache that these will hold at once: they grow in step, and each frees its own as it ends."""
    return max(
        sum(each.length + ending.to_come for each in batch if each.to_come >= ending.to_come)
        for ending in batch
    )


class DecodeBatch:
    def __init__(self, network: Network, cache_bytes: int = 0) -> None:
        self.network, self._cache = network, network.cache
        self._cache_bytes = cache_bytes
        self._waiting: list[Sequence] = []
        self._rows: list[Sequence] = []
        self._crowded = False  # since an eviction, until a row leaves: the next to join would be evicted too

    def add(self, sequence: Sequence) -> None:
        self._waiting.append(sequence)

    def discard(self, sequence: Sequence) -> None:
        if sequence in self._waiting:
            self._waiting.remove(sequence)
        elif sequence in self._rows:
            self._free(sequence)

    def evict_all(self) -> None:
        while self._rows:
            self._evict(self._rows[-1])

    def step(self, wanted: Sequence, together: int | None = None) -> None:
        """Do a little towards `wanted`'s next token: start it, start another that fits, or decode.

        In a hurry, none joins once there are `together` rows; at 1, the others wait too.
        """
        has_room = len(self._rows) < min(together or self._cache.rows, self._cache.rows)
        if wanted not in self._rows:
            self._start(wanted)
        elif has_room and (companion := next(filter(self._fits, self._waiting), None)):
            try:
                self._start(companion)
            except Exception:  # it waits for its own turn, so that only its own request can fail
                companion.expected = self._budget
        else:
            self._decode([wanted] if together == 1 else list(self._rows))
        while self._held > self._budget and (others := [s for s in self._rows if s is not wanted]):
            self._evict(min(others, key=lambda sequence: len(sequence.tokens)))
            self._crowded = True

    def _fits(self, sequence: Sequence) -> bool:
        needed = peak_length([*self._rows, sequence]) + self.network.overhead
        return not self._crowded and needed <= self._budget

    def _start(self, sequence: Sequence) -> None:
        if len(self._rows) == self._cache.rows:
            self._evict(self._rows[-1])
        self._waiting.remove(sequence)
        self._rows.append(sequence)
        self._cache.lengths.append(0)
        try:
            token = self.network.prefill(sequence, len(self._rows) - 1)
        except BaseException:
            self._evict(sequence)  # it may be another request's
            raise
        self._accept(sequence, token)

    def _decode(self, batch: list[Sequence]) -> None:
        try:
            tokens = self.network.step(batch, self._rows.index(batch[0]))
        except BaseException:
            for sequence in batch:  # the cache may be a step ahead of their tokens
                self._evict(sequence)
            raise
        for sequence, token in zip(batch, tokens, strict=True):
            sequence.batch_size = max(sequence.batch_size, len(batch))
            self._accept(sequence, token)

    def _accept(self, sequence: Sequence, token: object) -> None:
        if token is None:
            sequence.ended = True
            self._free(sequence)
        else:
            sequence.tokens.append(token)

    def _free(self, sequence: Sequence) -> None:
        row = self._rows.index(sequence)
        self._cache.remove(row)
        self._rows[row] = self._rows[-1]
        self._rows.pop()
        self._crowded = False
        if not self._rows:
            self.network.rest()

    def _evict(self, sequence: Sequence) -> None:
        self._free(sequence)
        sequence.expected = max(sequence.expected, 2 * len(sequence.tokens))
        sequence.tokens = []
        self._waiting.insert(0, sequence)

    @property
    def _budget(self) -> int:
        """In tokens. The wanted sequence alone may exceed it."""
        return self._cache_bytes // self._cache.token_bytes

    @property
    def _held(self) -> int:
        """Tokens of memory in use."""
        return sum(self._cache.lengths) + self.network.overhead


def replay(tokens: list[Any]) -> Sampler:
    return lambda _, before: tokens[len(before)] if len(before) < len(tokens) else None


def decode(network: Network, jobs: Iterable[tuple[Prompt, Sampler]]) -> list[tuple[list[Any], Floats]]:
    """For checks and traces: each prompt's tokens, and the logits of every step."""

    def watch(sampler: Sampler, seen: list[Floats], logits: Floats, tokens: list[Any]) -> Any:
        seen.append(logits)
        return sampler(logits, tokens)

    batch, watched = DecodeBatch(network, cache_bytes=2**40), []
    for prompt, sampler in jobs:
        seen: list[Floats] = []
        batch.add(sequence := Sequence(prompt, partial(watch, sampler, seen)))
        watched.append((sequence, seen))
    for sequence, _ in watched:
        while not sequence.ended:
            batch.step(sequence)
    return [(sequence.tokens, np.stack(seen)) for sequence, seen in watched]
