"""Text tokens to speech tokens."""

from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

import numpy as np
from cachetools import LRUCache

from ...inference.batching import Network, Sequence
from ...inference.clip_prompt import ClipPrompt
from ...inference.decoder import Decoder, Floats
from ...inference.kv_cache import KeyValueCache
from ...inference.sessions import Sessions
from ...inference.tables import Table
from ...system.machine import MB
from .config import Config

START, TASK = 0, 2  # among the markers
PREFIX_BYTES = 16 * MB  # about twenty voices'
SILENT = frozenset({1, 2, 28, 29, 55, 248, 494, 2241, 2242, 2322, 2323})
LONGEST_SILENCE = 5  # tokens


def audible(tokens: Iterable[int]) -> list[int]:
    """What the flow gets: the tokens with every silence cut short."""
    runs = groupby(tokens, SILENT.__contains__)
    return [token for silent, run in runs for token in list(run)[: LONGEST_SILENCE if silent else None]]


class LanguageModel(Network):
    def __init__(self, sessions: Sessions, config: Config, batch_size: int = 1) -> None:
        self._folder, self._first_marker = sessions.folder, config.speech_tokens
        self.cache = KeyValueCache(config.cache_shape, batch_size)
        self._decoder = Decoder(sessions, "lm", self.cache, {"logits": config.speech_tokens + config.markers})
        self._prefixes: LRUCache[bytes, Floats] = LRUCache(PREFIX_BYTES, lambda prefix: prefix.nbytes)

    def prefill(self, sequence: Sequence, row: int) -> object:
        prompt = sequence.prompt
        self._read_prefix(prompt, row)
        speech = self._speech[[self._first_marker + TASK, *prompt.llm_prompt_tokens]]
        (logits,) = self._decoder.prefill(np.vstack([self._text[prompt.text_tokens], speech]), row)
        return sequence.sample(logits)

    def step(self, sequences: list[Sequence], first_row: int) -> list[int | None]:
        (logits,) = self._decoder.run(self._speech[[each.tokens[-1:] for each in sequences]], first_row)
        return [each.sample(row) for each, row in zip(sequences, logits, strict=True)]

    def unload(self) -> None:
        self._decoder.unload()
        self._prefixes.clear()
        for table in ("_text", "_speech"):
            vars(self).pop(table, None)

    def _read_prefix(self, prompt: ClipPrompt, row: int) -> None:
        """What comes before the text is the same for every sentence in a voice."""
        if (key := prompt.prompt_text_tokens.tobytes()) in self._prefixes:
            self.cache.restore(row, self._prefixes[key])
            return
        start = self._speech[[self._first_marker + START]]
        self._decoder.prefill(np.vstack([start, self._text[prompt.prompt_text_tokens]]), row)
        if (prefix := self.cache.copy_of(row)).nbytes <= PREFIX_BYTES:
            self._prefixes[key] = prefix

    @cached_property
    def _text(self) -> Table:
        return Table(self._folder / "lm_text.npy")

    @cached_property
    def _speech(self) -> Table:
        return Table(self._folder / "lm_speech.npy")
