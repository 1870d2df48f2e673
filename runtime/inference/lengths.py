"""How many speech tokens to expect of a text, and what to say when a model draws otherwise."""

import unicodedata
from typing import NamedTuple

from ..engines import Utterance
from ..messages import Message

# Seconds of unhurried speech for a character, by the first word of its Unicode name.
SECONDS = {"CJK": 0.22, "HANGUL": 0.18, "HIRAGANA": 0.13, "KATAKANA": 0.13}
LETTER_SECONDS = 0.07
PLAUSIBLE_SHARE = 0.4  # of that time: nobody speaks faster


class Limits(NamedTuple):
    least_per_text_token: float
    most_per_text_token: float
    longest_seconds: float


class Lengths(NamedTuple):
    """In speech tokens."""

    least: int  # the end token is barred until then
    plausible: int
    expected: int
    most: int


def expected_seconds(text: str) -> float:
    scripts = (unicodedata.name(letter, "").partition(" ")[0] for letter in filter(str.isalnum, text))
    return sum(SECONDS.get(script, LETTER_SECONDS) for script in scripts)


def lengths_for(utterance: Utterance, text_tokens: int, token_rate: float, limits: Limits) -> Lengths:
    if held := round(utterance.held_seconds * token_rate):
        return Lengths(held, 0, held, held)
    expected = token_rate * expected_seconds(utterance.segment.text)
    least = int(limits.least_per_text_token * text_tokens)
    most = max(least, int(min(limits.most_per_text_token * text_tokens, limits.longest_seconds * token_rate)))
    return Lengths(least, min(most, int(PLAUSIBLE_SHARE * expected)), min(most, int(expected)), most)


def length_warnings(text: str, tokens: int, lengths: Lengths) -> list[Message]:
    if tokens >= lengths.most:
        return [Message("cut_off", text=text)]
    if tokens < lengths.plausible:
        return [Message("ended_early", text=text)]
    return []
