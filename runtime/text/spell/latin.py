"""Telling apart the languages that are written in Latin letters."""

import functools
import math
from typing import Any

import regex

LEAST_WORDS = 3
DOUBT = 0.002  # the expected language stays while it is at least this likely
SURE = 0.7  # of the language that replaces it
LONGEST = 400  # characters that are looked at
LOWER_CASE_WORD = regex.compile(
    r"(?<![\w.'’/-])[\p{Ll}&&\p{Latin}]{2,}\b|\b\p{Lu}{2,} \p{Lu}{2,} \p{Lu}", regex.V1
)
# With one of these, English stays English without the model being loaded.
ENGLISH = regex.compile(r"(?i)\b(?:the|and|you|your|with|this|that|it['’]s|is (?:a|an|not|on|off|\w+ing))\b")


def identify(sentence: str, expected: str, choices: frozenset[str]) -> str:
    """The language among `choices` that the sentence is clearly in, or else `expected`. Names are no clue."""
    sentence = sentence[:LONGEST]
    if choices <= {expected} or len(sentence.split()) < LEAST_WORDS or not LOWER_CASE_WORD.search(sentence):
        return expected
    if expected == "en" and sentence.isascii() and ENGLISH.search(sentence):
        return expected
    scores = {code: score for code, score in _model().rank(sentence.lower()) if code in {expected, *choices}}
    if expected not in scores:
        return expected
    best = max(scores, key=scores.__getitem__)
    total = sum(math.exp(score - scores[best]) for score in scores.values())
    is_clear = math.exp(scores[expected] - scores[best]) / total < DOUBT and 1 / total > SURE
    return str(best) if is_clear else expected


@functools.cache
def _model() -> Any:
    """It gives the logarithm of each language's likelihood."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    return LanguageIdentifier.from_pickled_model(MODEL_FILE)
