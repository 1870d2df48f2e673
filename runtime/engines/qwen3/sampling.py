"""Sampling a frame: its first code here, and the others in the predictor's graph."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...inference.decoder import Floats
from ...inference.lengths import Lengths
from ...inference.sampling import Probabilities, nucleus, pick, softmax
from .config import Config
from .prompt import Codes

MIN_FRAMES = 2  # the end token is barred until then
UNDECIDED = -1


class Sampler:
    def __init__(self, config: Config, lengths: Lengths, random: np.random.Generator) -> None:
        self._config, self._lengths = config, lengths
        self._uniforms = random.random((lengths.most, config.codebooks), np.float32)

    def __call__(self, logits: Floats, frames: Sequence[Codes]) -> tuple[Codes, Floats] | None:
        """The next frame, with UNDECIDED for each code that the predictor samples, and their uniforms."""
        if len(frames) >= self._lengths.most:
            return None
        kept, probabilities = candidates(self._config, logits, frames, self._lengths.least)
        first = kept[pick(probabilities, float(self._uniforms[len(frames), 0]))]
        if first == self._config.tag_ids["eos_token"]:
            return None
        return np.array([first] + [UNDECIDED] * (self._config.codebooks - 1)), self._uniforms[len(frames), 1:]


def candidates(
    config: Config, logits: Floats, frames: Sequence[Codes], least: int = MIN_FRAMES
) -> tuple[NDArray[np.intp], Probabilities]:
    """The first codes that may follow `frames`, and their probabilities."""
    end, drawn = config.tag_ids["eos_token"], [frame[0] for frame in frames]
    scores = logits.astype(np.float64)
    scores[drawn] *= config.repetition_penalty ** -np.sign(scores[drawn])
    scores[config.codebook_size :] = -np.inf
    if len(frames) >= least:
        scores[end] = logits[end]
    likeliest = nucleus(softmax(scores), config.top_k, 1.0)
    probabilities = softmax(scores[likeliest] / config.temperature)
    kept = np.cumsum(probabilities) - probabilities < config.top_p  # of what top-k leaves, as in transformers
    return likeliest[kept], probabilities[kept] / probabilities[kept].sum()
