"""Sampling tokens, with uniform numbers that are fixed beforehand, so that a restart gives the same."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .lengths import Lengths

Probabilities = NDArray[np.float64]


def softmax(logits: NDArray[np.floating]) -> Probabilities:
    probabilities = np.exp(logits.astype(np.float64) - logits.max())
    return np.asarray(probabilities / probabilities.sum())


def nucleus(probabilities: Probabilities, top_k: int, top_p: float) -> NDArray[np.intp]:
    """At most `top_k` tokens, likeliest first, kept while those before them sum to less than `top_p`."""
    likeliest = np.argpartition(-probabilities, min(top_k, len(probabilities)) - 1)[:top_k]
    likeliest = likeliest[np.lexsort((likeliest, -probabilities[likeliest]))]
    return likeliest[np.cumsum(probabilities[likeliest]) - probabilities[likeliest] < top_p]


def pick(probabilities: Probabilities, uniform: float) -> int:
    """The index on which a `uniform` from 0 to 1 falls. The probabilities need not sum to 1."""
    totals = np.cumsum(probabilities)
    return int(np.searchsorted(totals[:-1], uniform * totals[-1], side="right"))


class Rule(Protocol):
    @property
    def top_p(self) -> float: ...
    @property
    def top_k(self) -> int: ...
    @property
    def repeat_window(self) -> int: ...
    @property
    def repeat_share(self) -> float: ...


class RepeatAwareSampler:
    """Nucleus sampling, but from the whole distribution on a repeat. The last `stops` indices end the speech.

    The repeated token stays in that draw: real speech repeats tokens, and so did the released code.
    """

    def __init__(self, rule: Rule, lengths: Lengths, random: np.random.Generator, stops: int = 1) -> None:
        self._rule, self._lengths, self._stops = rule, lengths, stops
        self._uniforms = random.random((lengths.most, 2))

    def __call__(self, logits: NDArray[np.float32], tokens: list[int]) -> int | None:
        rule, end = self._rule, len(logits) - self._stops
        if len(tokens) >= self._lengths.most:
            return None
        probabilities = softmax(logits[: end if len(tokens) < self._lengths.least else None])
        first, second = self._uniforms[len(tokens)]
        kept = nucleus(probabilities, rule.top_k, rule.top_p)
        token = int(kept[pick(probabilities[kept], first)])
        if tokens[-rule.repeat_window :].count(token) >= rule.repeat_window * rule.repeat_share:
            token = pick(probabilities, second)
        return None if token >= end else token
