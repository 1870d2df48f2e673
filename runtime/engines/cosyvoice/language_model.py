"""Text tokens to speech tokens. Waiting sentences are decoded along with the wanted one, nearly free."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inference.kv_cache import POSITION_BLOCK, KeyValueCache
from ...inference.sessions import Sessions
from ...voices.voice import Arrays, read_arrays
from .config import Config
from .prompt import Prompt, unit

Floats = NDArray[np.float32]
Draw = Callable[[Floats, list[int]], int | None]  # (logits, tokens so far) to the next token, or None to end

MARKERS = 3  # the start, the speaker and the task
PREFILL_ROWS = 128  # inputs read at once; more would only take memory
POSITION_STEP = 2 * POSITION_BLOCK  # the table grows by this many distances
KEPT_DISTANCES = 4 * POSITION_STEP  # for ten seconds of speech; more are dropped after use


@dataclass(eq=False)
class Sequence:
    """`draw` holds no state, so one that loses its place in the cache starts again to the same end."""

    prompt: Prompt
    draw: Draw
    expected: int  # about how many tokens it will draw
    tokens: list[int] = field(default_factory=list)
    ended: bool = False
    batch_size: int = 1
    text: Floats | None = None  # the text encoder's output, once known

    @property
    def length(self) -> int:
        """Tokens of cache that it has, or would start with."""
        prompt = self.prompt
        given = len(prompt.prompt_text_tokens) + len(prompt.text_tokens) + len(prompt.llm_prompt_tokens)
        return MARKERS + given + len(self.tokens)

    @property
    def to_come(self) -> int:
        """About how many more it will draw. One that is overdue may well go on."""
        return max(self.expected - len(self.tokens), len(self.tokens) // 4)


def peak_length(batch: list[Sequence]) -> int:
    """The most cache that these will hold at once: they grow in step, and each frees its own as it ends."""
    return max(
        sum(each.length + ending.to_come for each in batch if each.to_come >= ending.to_come)
        for ending in batch
    )


class LanguageModel:
    def __init__(self, sessions: Sessions, config: Config, batch_size: int = 1, cache_bytes: int = 0) -> None:
        self._sessions = sessions
        self._batch_size = batch_size
        self._cache = KeyValueCache(config.cache_shape, batch_size)
        self._budget = cache_bytes // self._cache.token_bytes  # the wanted sequence alone may exceed it
        self._waiting: list[Sequence] = []
        self._rows: list[Sequence] = []
        self._crowded = False  # since an eviction, until a row leaves: the next to join would be evicted too
        self._positions: list[Floats] = []

    def encode_text(self, prompt: Prompt) -> Floats:
        tokens = np.concatenate([prompt.prompt_text_tokens, prompt.text_tokens]).astype(np.int64)
        return self._sessions.run("text_encoder", tokens=tokens)[0]

    def add(self, sequence: Sequence) -> None:
        self._waiting.append(sequence)

    def discard(self, sequence: Sequence) -> None:
        if sequence in self._waiting:
            self._waiting.remove(sequence)
        elif sequence in self._rows:
            self._free(sequence)

    def step(self, wanted: Sequence, *, alone: bool = False) -> None:
        """Do a little towards `wanted`'s next token: start it, start another that fits, or decode."""
        if wanted not in self._rows:
            self._start(wanted)
        elif not alone and (companion := next(filter(self._fits, self._waiting), None)):
            try:
                self._start(companion)
            except Exception:  # it waits for its own turn, so that only its own request can fail
                companion.expected = self._budget
        else:
            self._decode([wanted] if alone else list(self._rows))
        while self._held > self._budget and (others := [s for s in self._rows if s is not wanted]):
            self._evict(min(others, key=lambda sequence: len(sequence.tokens)))
            self._crowded = True

    def _fits(self, sequence: Sequence) -> bool:
        needed = peak_length([*self._rows, sequence]) + self._held_by_positions
        return not self._crowded and len(self._rows) < self._batch_size and needed <= self._budget

    def _start(self, sequence: Sequence) -> None:
        inputs = self._prefix(sequence)
        if len(self._rows) == self._batch_size:
            self._evict(self._rows[-1])
        row = len(self._rows)
        self._waiting.remove(sequence)
        self._rows.append(sequence)
        self._cache.lengths.append(0)
        try:
            for start in range(0, len(inputs), PREFILL_ROWS):
                logits = self._run(inputs[None, start : start + PREFILL_ROWS], row)
        except BaseException:
            self._evict(sequence)  # it may be another request's
            raise
        self._accept(sequence, logits[0])

    def _decode(self, batch: list[Sequence]) -> None:
        inputs = self._inputs["speech"][[[sequence.tokens[-1]] for sequence in batch]]
        for sequence, logits in zip(batch, self._run(inputs, self._rows.index(batch[0])), strict=True):
            sequence.batch_size = max(sequence.batch_size, len(batch))
            self._accept(sequence, logits)

    def _accept(self, sequence: Sequence, logits: Floats) -> None:
        token = sequence.draw(logits, sequence.tokens)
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
        if not self._rows and self._known_distances > KEPT_DISTANCES:
            self._positions = [table[: KEPT_DISTANCES // POSITION_BLOCK].copy() for table in self._positions]

    def _evict(self, sequence: Sequence) -> None:
        self._free(sequence)
        sequence.expected = max(sequence.expected, 2 * len(sequence.tokens))
        sequence.tokens = []
        self._waiting.insert(0, sequence)

    def _prefix(self, sequence: Sequence) -> Floats:
        prompt, inputs = sequence.prompt, self._inputs
        if sequence.text is None:
            sequence.text = self.encode_text(prompt)
        speaker = []
        if prompt.llm_speaker.size:
            speaker = [
                (inputs["speaker_weight"] * unit(prompt.llm_speaker)).sum(axis=1) + inputs["speaker_bias"]
            ]
        start, task = inputs["markers"]
        return np.vstack([start, *speaker, sequence.text, task, inputs["speech"][prompt.llm_prompt_tokens]])

    def _run(self, inputs: NDArray[Any], first_row: int) -> Floats:
        """Logits after `inputs` (batch, new, width) follow the cache's rows from `first_row` on."""
        cache, (batch, new, _) = self._cache, inputs.shape
        rows = slice(first_row, first_row + batch)
        past = np.array(cache.lengths[rows], np.int64)
        total = int(past.max()) + new
        cache.reserve(total)
        in_place = {}
        feeds: Arrays = {"inputs": np.ascontiguousarray(inputs, np.float32), "past": past}
        for layer, table in enumerate(self._position_tables(total)):
            feeds[f"positions{layer}"] = table
            for name, array in zip(("keys", "values"), cache.arrays[2 * layer : 2 * layer + 2], strict=True):
                feeds[f"{name}{layer}"] = in_place[f"new_{name}{layer}"] = array[rows]
        logits = self._sessions.run_in_place("lm", feeds, in_place, "logits")
        cache.lengths[rows] = (past + new).tolist()
        return logits

    def _position_tables(self, distances: int) -> list[Floats]:
        while (known := self._known_distances) < distances:
            more = self._sessions.run("lm_positions", distances=np.arange(known, known + POSITION_STEP))
            for layer, table in enumerate(self._positions):
                more[layer] = self._positions[layer] = np.concatenate([table, more[layer]])
            self._positions = more
        return [table[: -(-distances // POSITION_BLOCK)] for table in self._positions]

    @property
    def _held(self) -> int:
        """Tokens of memory in use."""
        return sum(self._cache.lengths) + self._held_by_positions

    @property
    def _held_by_positions(self) -> int:
        """A distance takes half as much as a token."""
        return max(0, self._known_distances - KEPT_DISTANCES) // 2

    @property
    def _known_distances(self) -> int:
        return len(self._positions[0]) * POSITION_BLOCK if self._positions else 0

    @cached_property
    def _inputs(self) -> Arrays:
        return read_arrays(self._sessions.folder / "lm_inputs.npz")
