"""A sentence as words, and each character's place among them."""

from collections.abc import Iterator
from typing import NamedTuple

from . import HAN
from .dictionary import LONGEST, dictionary, library

NOUNS_AND_IDIOMS = tuple("nij")  # how their tags begin
EDGE = ("", "x")
Tagged = tuple[str, str]  # a word and its part of speech


class Place(NamedTuple):
    word: str
    at: int
    tag_before: str
    tag: str
    tag_after: str

    @property
    def position(self) -> str:
        return position_in(self.word, self.at)


def position_in(word: str, at: int) -> str:
    return "alone" if len(word) == 1 else "first" if at == 0 else "last" if at == len(word) - 1 else "within"


def tagged(text: str, *, guess: bool) -> list[Tagged]:
    """Guessing at unknown words finds names, but in speech it also joins words that have no tie."""
    return list(library("rjieba").tag(text, guess))


def places(words: list[Tagged]) -> list[Place]:
    """One for each character."""
    return [
        Place(word, at, before, tag, after)
        for (_, before), (word, tag), (_, after) in zip(
            [EDGE, *words], words, [*words[1:], EDGE], strict=False
        )
        for at in range(len(word))
    ]


def is_unlisted(word: str) -> bool:
    return len(word) > 1 and not dictionary().phrase(word)


def taken_apart(word: str, tag: str) -> list[Tagged]:
    """Many of the segmenter's words, such as 为您服务 and 冻得, are several that often stand together."""
    if tag.startswith(NOUNS_AND_IDIOMS) or not (HAN.match(word) and is_unlisted(word)):
        return [(word, tag)]
    return [(part, tagged(part, guess=False)[-1][1]) for part in parts(word)]


def parts(word: str) -> Iterator[str]:
    """The longest phrases of the dictionary that it can be cut into, and the characters between them."""
    while word:
        starts = (word[:end] for end in range(min(len(word), LONGEST), 1, -1))
        yield (part := next(filter(dictionary().phrase, starts), word[0]))
        word = word[len(part) :]
