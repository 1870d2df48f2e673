"""Drawing a frame: its first code here, and the others in the predictor's graph, from chances given here."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...inference.decoder import Floats
from ...inference.lengths import Lengths
from ...inference.sampling import Odds, nucleus, pick, softmax
from .config import Config
from .prompt import Codes

LEAST_FRAMES = 2  # the end token is barred until then
UNDECIDED = -1


class Draws(Protocol):
    """It holds no state, so that a sequence which starts again comes to the same end."""

    def begin(self, logits: Floats, frames: Sequence[Codes]) -> Codes | None:
        """The next frame, with UNDECIDED for each code that the predictor draws. None ends the speech."""

    def chances(self, frame: int) -> Floats:
        """From 0 to 1, for each code but the first."""


class Sampler:
    def __init__(self, config: Config, lengths: Lengths, random: np.random.Generator) -> None:
        self._config, self._lengths = config, lengths
        self._chances = random.random((lengths.most, config.codebooks), np.float32)

    def begin(self, logits: Floats, frames: Sequence[Codes]) -> Codes | None:
        if len(frames) >= self._lengths.most:
            return None
        kept, odds = candidates(self._config, logits, frames, self._lengths.least)
        first = kept[pick(odds, float(self._chances[len(frames), 0]))]
        if first == self._config.tag_ids["eos_token"]:
            return None
        return np.array([first] + [UNDECIDED] * (self._config.codebooks - 1), np.int64)

    def chances(self, frame: int) -> Floats:
        return self._chances[frame, 1:]


def candidates(
    config: Config, logits: Floats, frames: Sequence[Codes], least: int = LEAST_FRAMES
) -> tuple[NDArray[np.intp], Odds]:
    """The first codes that may follow `frames`, and their odds."""
    end, drawn = config.tag_ids["eos_token"], [frame[0] for frame in frames]
    scores = logits.astype(np.float64)
    scores[drawn] *= config.repetition_penalty ** -np.sign(scores[drawn])
    scores[config.codebook_size :] = -np.inf
    if len(frames) >= least:
        scores[end] = logits[end]
    likeliest = nucleus(softmax(scores), config.top_k, 1.0)
    odds = softmax(scores[likeliest] / config.temperature)
    kept = np.cumsum(odds) - odds < config.top_p  # of what top-k leaves, as in transformers
    return likeliest[kept], odds[kept] / odds[kept].sum()
