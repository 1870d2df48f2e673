"""Decoding sequences together. Waiting sentences go along with the wanted one, nearly free."""

from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from .kv_cache import KeyValueCache

Token = TypeVar("Token")


@dataclass(eq=False, kw_only=True)
class Sequence(Generic[Token]):
    """A family adds its prompt, and a way to draw that holds no state.

    One that loses its place in the cache then starts again, and comes to the same end.
    """

    given: int  # positions before the first draw
    expected: int  # about how many tokens it will draw
    tokens: list[Token] = field(default_factory=list)
    ended: bool = False
    batch_size: int = 1

    @property
    def length(self) -> int:
        """Tokens of cache that it has, or would start with."""
        return self.given + len(self.tokens)

    @property
    def to_come(self) -> int:
        """About how many more it will draw. One that is overdue may well go on."""
        return max(self.expected - len(self.tokens), len(self.tokens) // 4)


Row = TypeVar("Row", bound=Sequence[Any])


class Network(Protocol[Row]):
    """Each call writes to the cache, moves its `lengths` on and draws: a token, or None for the end."""

    cache: KeyValueCache

    @property
    def overhead(self) -> int:
        """What it holds beside the cache for the longest sequence's sake, in tokens of cache."""

    def prefill(self, sequence: Row, row: int) -> Any:
        """Read the prompt into an empty row."""

    def step(self, sequences: list[Row], first_row: int) -> list[Any]:
        """Read the latest token of each, in neighbouring rows."""

    def rest(self) -> None:
        """The cache is empty now."""


def peak_length(batch: list[Row]) -> int:
    """The most cache that these will hold at once: they grow in step, and each frees its own as it ends."""
    return max(
        sum(each.length + ending.to_come for each in batch if each.to_come >= ending.to_come)
        for ending in batch
    )


class Batch(Generic[Row]):
    def __init__(self, network: Network[Row], cache_bytes: int = 0) -> None:
        self.network, self._cache = network, network.cache
        self._cache_bytes = cache_bytes
        self._waiting: list[Row] = []
        self._rows: list[Row] = []
        self._crowded = False  # since an eviction, until a row leaves: the next to join would be evicted too

    def add(self, sequence: Row) -> None:
        self._waiting.append(sequence)

    def discard(self, sequence: Row) -> None:
        if sequence in self._waiting:
            self._waiting.remove(sequence)
        elif sequence in self._rows:
            self._free(sequence)

    def evict_all(self) -> None:
        while self._rows:
            self._evict(self._rows[-1])

    def step(self, wanted: Row, together: int | None = None) -> None:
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

    def _fits(self, sequence: Row) -> bool:
        needed = peak_length([*self._rows, sequence]) + self.network.overhead
        return not self._crowded and needed <= self._budget

    def _start(self, sequence: Row) -> None:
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

    def _decode(self, batch: list[Row]) -> None:
        try:
            tokens = self.network.step(batch, self._rows.index(batch[0]))
        except BaseException:
            for sequence in batch:  # the cache may be a step ahead of their tokens
                self._evict(sequence)
            raise
        for sequence, token in zip(batch, tokens, strict=True):
            sequence.batch_size = max(sequence.batch_size, len(batch))
            self._accept(sequence, token)

    def _accept(self, sequence: Row, token: object) -> None:
        if token is None:
            sequence.ended = True
            self._free(sequence)
        else:
            sequence.tokens.append(token)

    def _free(self, sequence: Row) -> None:
        row = self._rows.index(sequence)
        self._cache.remove(row)
        self._rows[row] = self._rows[-1]
        self._rows.pop()
        self._crowded = False
        if not self._rows:
            self.network.rest()

    def _evict(self, sequence: Row) -> None:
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
