"""Telling apart the languages that are written in Latin letters."""

import functools
from typing import Any

import regex

MIN_WORDS = 3
MARGIN = 8.0  # of log-likelihood over the expected language; short English reaches 7 in others
LONGEST = 400  # characters that are looked at
NOT_ONLY_NAMES = regex.compile(
    r"(?<![\w.'’/-])[\p{Ll}&&\p{Latin}]{2,}\b|\b\p{Lu}{2,} \p{Lu}{2,} \p{Lu}", regex.V1
)


def identify(sentence: str, expected: str, choices: frozenset[str]) -> str:
    """The language among `choices` that the sentence is clearly in, or else `expected`."""
    sentence, others = sentence[:LONGEST], choices - {expected}
    if not others or len(sentence.split()) < MIN_WORDS or not NOT_ONLY_NAMES.search(sentence):
        return expected
    if not _looks_foreign(sentence, expected, others):
        return expected
    scores: dict[str, float] = dict(_model().rank(sentence.lower()))
    best = max(sorted(others & scores.keys()), key=scores.__getitem__, default=expected)
    return best if expected in scores and scores[best] - scores[expected] > MARGIN else expected


def _looks_foreign(sentence: str, expected: str, others: frozenset[str]) -> bool:
    """By an accent or its small words. This spares a machine that only hears English the model's memory."""
    words = regex.findall(r"\p{Latin}+", sentence.lower())
    counts = {code: sum(word in _stop_words(code) for word in words) for code in (expected, *others)}
    return not "".join(words).isascii() or max(counts.values()) > counts[expected]


@functools.cache
def _stop_words(language: str) -> set[str]:
    from stopwordsiso import stopwords

    return stopwords(language)


@functools.cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    return LanguageIdentifier.from_model_file(MODEL_FILE)
