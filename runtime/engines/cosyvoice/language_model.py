"""Text tokens to speech tokens."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inference.batching import Network, Sequence
from ...inference.decoder import Decoder
from ...inference.kv_cache import KeyValueCache
from ...inference.sessions import Sessions
from ...voices.voice import Arrays, read_arrays
from .config import Config
from .prompt import Prompt, unit

Floats = NDArray[np.float32]

PREFILL_ROWS = 128  # inputs read at once; more would only take memory
POSITION_BLOCK = 64  # distances in each block of the table of positions
POSITION_STEP = 2 * POSITION_BLOCK  # the table grows by at most this many distances
KEPT_DISTANCES = 4 * POSITION_STEP  # for ten seconds of speech; more are dropped after use


class LanguageModel(Network):
    def __init__(self, sessions: Sessions, config: Config, batch_size: int = 1) -> None:
        self._sessions = sessions
        self.cache = KeyValueCache(config.cache_shape, batch_size)
        self._positions: list[Floats] = []
        self._blocks = 0  # of those, that the decoder has been given

    @property
    def overhead(self) -> int:
        extra = sum(table[KEPT_DISTANCES // POSITION_BLOCK :].nbytes for table in self._positions)
        return extra // self.cache.token_bytes

    def encode_text(self, prompt: Prompt) -> Floats:
        tokens = np.concatenate([prompt.prompt_text_tokens, prompt.text_tokens]).astype(np.int64)
        return self._sessions.run("text_encoder", tokens=tokens)[0]

    def prefill(self, sequence: Sequence, row: int) -> object:
        inputs = self._prefix(sequence.prompt)
        for start in range(0, len(inputs), PREFILL_ROWS):
            logits = self._run(inputs[None, start : start + PREFILL_ROWS], row)
        return sequence.sample(logits[0])

    def step(self, sequences: list[Sequence], first_row: int) -> list[int | None]:
        logits = self._run(self._inputs["speech"][[[each.tokens[-1]] for each in sequences]], first_row)
        return [each.sample(row) for each, row in zip(sequences, logits, strict=True)]

    def rest(self) -> None:
        if self._known_distances > KEPT_DISTANCES:
            self._decoder.fix({})
            self._blocks = 0
            self._positions = [table[: KEPT_DISTANCES // POSITION_BLOCK].copy() for table in self._positions]

    def unload(self) -> None:
        self._positions, self._blocks = [], 0
        for loaded in ("_inputs", "_decoder"):
            vars(self).pop(loaded, None)

    def _prefix(self, prompt: Prompt) -> Floats:
        inputs, text = (
            self._inputs,
            prompt.encoded_text if prompt.encoded_text.size else self.encode_text(prompt),
        )
        speaker = []
        if prompt.llm_speaker.size:
            speaker = [
                (inputs["speaker_weight"] * unit(prompt.llm_speaker)).sum(axis=1) + inputs["speaker_bias"]
            ]
        start, task = inputs["markers"]
        return np.vstack([start, *speaker, text, task, inputs["speech"][prompt.llm_prompt_tokens]])

    def _run(self, inputs: NDArray[Any], first_row: int) -> Floats:
        """Logits after `inputs` (batch, new, width) follow the cache's rows from `first_row` on."""
        batch, new, _ = inputs.shape
        blocks = -(-(max(self.cache.lengths[first_row : first_row + batch]) + new) // POSITION_BLOCK)
        if blocks != self._blocks:
            self._decoder.fix({})  # so that a table that grows is not held twice
            self._blocks = 0
            self._know(blocks * POSITION_BLOCK)
            self._decoder.fix({f"positions{n}": table[:blocks] for n, table in enumerate(self._positions)})
            self._blocks = blocks
        return self._decoder.run(inputs, first_row)[0]

    def _know(self, distances: int) -> None:
        while (known := self._known_distances) < distances:
            wanted = np.arange(known, min(distances, known + POSITION_STEP))
            more = self._sessions.run("lm_positions", distances=wanted)
            for layer, table in enumerate(self._positions):
                more[layer] = self._positions[layer] = np.concatenate([table, more[layer]])
            self._positions = more
        self._sessions.forget("lm_positions")

    @property
    def _known_distances(self) -> int:
        return len(self._positions[0]) * POSITION_BLOCK if self._positions else 0

    @cached_property
    def _inputs(self) -> Arrays:
        return read_arrays(self._sessions.folder / "lm_inputs.npz")

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self._sessions, "lm", self.cache, {"logits": len(self._inputs["speech"]) + 1})
