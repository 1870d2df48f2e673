"""Drawing tokens from logits, with chances that are fixed beforehand, so that a redraw gives the same."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .lengths import Lengths

Odds = NDArray[np.float64]


def softmax(logits: NDArray[np.floating]) -> Odds:
    odds = np.exp(logits.astype(np.float64) - logits.max())
    return np.asarray(odds / odds.sum())


def nucleus(odds: Odds, top_k: int, top_p: float) -> NDArray[np.intp]:
    """At most `top_k` tokens, likeliest first, kept while those before them sum to less than `top_p`."""
    likeliest = np.argpartition(-odds, min(top_k, len(odds)) - 1)[:top_k]
    likeliest = likeliest[np.lexsort((likeliest, -odds[likeliest]))]
    return likeliest[np.cumsum(odds[likeliest]) - odds[likeliest] < top_p]


def pick(odds: Odds, chance: float) -> int:
    """The index on which a `chance` from 0 to 1 falls. The odds need not sum to 1."""
    totals = np.cumsum(odds)
    return int(np.searchsorted(totals[:-1], chance * totals[-1], side="right"))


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
        self._chances = random.random((lengths.most, 2))

    def __call__(self, logits: NDArray[np.float32], tokens: list[int]) -> int | None:
        rule, end = self._rule, len(logits) - self._stops
        if len(tokens) >= self._lengths.most:
            return None
        odds = softmax(logits[: end if len(tokens) < self._lengths.least else None])
        first, second = self._chances[len(tokens)]
        kept = nucleus(odds, rule.top_k, rule.top_p)
        token = int(kept[pick(odds[kept], first)])
        if tokens[-rule.repeat_window :].count(token) >= rule.repeat_window * rule.repeat_share:
            token = pick(odds, second)
        return None if token >= end else token
