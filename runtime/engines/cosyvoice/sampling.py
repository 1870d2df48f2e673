"""Drawing speech tokens, and how many to expect."""

import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .config import Config

LEAST_PER_TEXT_TOKEN = 2
MOST_PER_TEXT_TOKEN = 40  # the official 20 cuts short English off
LONGEST_SECONDS = 30  # the longest speech that the model learnt from
# Seconds of unhurried speech for a character, by the first word of its Unicode name.
SECONDS = {"CJK": 0.22, "HANGUL": 0.18, "HIRAGANA": 0.13, "KATAKANA": 0.13}
LETTER_SECONDS = 0.07
PLAUSIBLE_SHARE = 0.4  # of that time: nobody speaks faster


class Lengths(NamedTuple):
    """In speech tokens."""

    least: int  # the end token is barred until then
    plausible: int
    expected: int
    most: int


def lengths_for(text: str, text_tokens: int, config: Config) -> Lengths:
    scripts = (unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalnum())
    expected = config.token_rate * sum(SECONDS.get(script, LETTER_SECONDS) for script in scripts)
    least = LEAST_PER_TEXT_TOKEN * text_tokens
    most = max(least, min(MOST_PER_TEXT_TOKEN * text_tokens, LONGEST_SECONDS * config.token_rate))
    return Lengths(least, min(most, int(PLAUSIBLE_SHARE * expected)), min(most, int(expected)), most)


class Sampler:
    """Nucleus sampling, but from the whole distribution on a repeat. The last index ends the speech."""

    def __init__(self, config: Config, lengths: Lengths, random: np.random.Generator) -> None:
        self._config, self._lengths = config, lengths
        self._chances = random.random((lengths.most, 2))

    def __call__(self, logits: NDArray[np.float32], tokens: list[int]) -> int | None:
        config, end = self._config, len(logits) - 1
        if len(tokens) >= self._lengths.most:
            return None
        scores = logits[: end if len(tokens) < self._lengths.least else None].astype(np.float64)
        odds = np.exp(scores - scores.max())
        odds /= odds.sum()
        first, second = self._chances[len(tokens)]
        likeliest = np.argpartition(-odds, config.top_k - 1)[: config.top_k]
        likeliest = likeliest[np.lexsort((likeliest, -odds[likeliest]))]
        kept = likeliest[np.cumsum(odds[likeliest]) - odds[likeliest] < config.top_p]
        token = int(kept[_pick(odds[kept], first)])
        if tokens[-config.repeat_window :].count(token) >= config.repeat_window * config.repeat_share:
            token = _pick(odds, second)
        return None if token == end else token


def _pick(odds: NDArray[np.float64], chance: float) -> int:
    totals = np.cumsum(odds)
    return int(np.searchsorted(totals[:-1], chance * totals[-1], side="right"))
