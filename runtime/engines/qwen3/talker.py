"""Text to frames of codes: a step of the talker, then a run of the predictor, for a batch of sentences."""

from functools import cached_property

import numpy as np

from ...inference.batching import Network, Sequence
from ...inference.decoder import Decoder, Floats
from ...inference.kv_cache import KeyValueCache
from ...inference.sessions import Sessions
from .config import Config
from .prompt import Codes, Prompter


class Talker(Network):
    def __init__(self, sessions: Sessions, config: Config, batch_size: int = 1) -> None:
        self._sessions, self._config = sessions, config
        self.cache = KeyValueCache(config.cache_shape, batch_size)
        outputs = {"hidden": config.width, "logits": config.talker_codes}
        self.decoder = Decoder(sessions, "talker", self.cache, outputs)

    @cached_property
    def prompter(self) -> Prompter:
        return Prompter(self._sessions.folder, self._config)

    def prefill(self, sequence: Sequence, row: int) -> Codes | None:
        hidden, logits = self.decoder.prefill(sequence.prompt.inputs, row)
        return self._frames([sequence], hidden[None], logits[None])[0]

    def step(self, sequences: list[Sequence], first_row: int) -> list[Codes | None]:
        sound = self.prompter.embed(np.array([each.tokens[-1] for each in sequences]))
        text = [each.prompt.trailing[: len(each.tokens)][-1] for each in sequences]
        return self._frames(sequences, *self.decoder.run((sound + text)[:, None], first_row))

    def predict(self, hidden: Floats, begun: Codes, uniforms: Floats) -> tuple[Codes, Floats]:
        """Whole frames, and the logits of all their codes but the first."""
        codes, logits = self._sessions.run("predictor", hidden=hidden, begun=begun, chances=uniforms)
        return codes, logits

    def unload(self) -> None:
        self.decoder.unload()
        vars(self).pop("prompter", None)

    def _frames(self, sequences: list[Sequence], hidden: Floats, logits: Floats) -> list[Codes | None]:
        frames = [each.sample(row) for each, row in zip(sequences, logits, strict=True)]
        if going := [row for row, begun in enumerate(frames) if begun]:
            begun, uniforms = map(np.array, zip(*filter(None, frames), strict=True))
            whole, _ = self.predict(hidden[going], begun, uniforms)
            for row, frame in zip(going, whole.tolist(), strict=True):  # copied out of onnxruntime's arena
                frames[row] = np.array(frame)
        return frames
