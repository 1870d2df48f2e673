"""What a phonemiser gives: a sentence's phonemes, and which of them belong to each word."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Sound(NamedTuple):
    text: str
    phonemes: str
    pinyin: str = ""  # in dictionary tones, a syllable a character
    syllables: tuple[str, ...] = ()  # the phonemes of each of those characters
    others: tuple[str, ...] = ()  # its other readings, as the lexicon takes them


class Phonemes(NamedTuple):
    """Every sounding symbol of `text` is in one of the `words`, in order."""

    text: str
    words: list[Sound]
    unread: list[str]

    def respelled(self, change: Callable[[str], str]) -> "Phonemes":
        """The same change to each word, in its place."""
        return self.with_words([word._replace(phonemes=change(word.phonemes)) for word in self.words])

    def with_words(self, words: list[Sound]) -> "Phonemes":
        text, at = "", 0
        for old, new in zip(self.words, words, strict=True):
            start = self.text.index(old.phonemes, at)
            text, at = text + self.text[at:start] + new.phonemes, start + len(old.phonemes)
        return Phonemes(text + self.text[at:], words, self.unread)


def joined(parts: Iterable[Phonemes]) -> Phonemes:
    """With one space between them, but none inside a mark."""
    parts = list(parts)
    text = " ".join(" ".join(part.text for part in parts).split())
    return Phonemes(
        re.sub(r" (?=[,.!?;:…”)])|(?<=[“(]) ", "", text),
        [word for part in parts for word in part.words],
        [each for part in parts for each in part.unread],
    )
