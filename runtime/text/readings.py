"""Finding the lexicon's words in text."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

import regex

from .characters import CJK
from .lookahead import Lookahead
from .spans import Span

LONGEST_WORD = 100  # characters
IN_WORD = regex.compile(rf"[^\W_{CJK}]{{2}}|\d[.,:]\d")
STOP = regex.compile(r"[.!?。！？]")
SYMBOL = regex.compile(r"[^\w\s'.?-]|_")  # which markup might claim
APOSTROPHES = str.maketrans("’‘ʼ", "'''")


class LexiconEntry(NamedTuple):
    word: str
    reading: str
    language: str = "auto"  # which means any
    any_case: bool = False  # though its word has a capital

    @property
    def names(self) -> set[tuple[str, str]]:
        """An entry takes the place of any that shares one."""
        return {
            (folded(word), self.language)
            for word in (self.word, self.word.lower() if self.any_case else self.word)
        }

    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value}


class Readings:
    """Entries, arranged to be found. A word with a capital matches only so; any other, in any case."""

    def __init__(self, entries: Iterable[LexiconEntry] = ()) -> None:
        self.entries = list(entries)
        self._by_word: dict[str, list[LexiconEntry]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by first character
        for entry in sorted(self.entries, key=lambda entry: (entry.language == "auto", _in_any_case(entry))):
            word = folded(entry.word)
            self._by_word[word.lower()].append(entry._replace(word=word))
            self._lengths[word[0].lower()].add(len(word))
        self._by_symbol: dict[str, list[tuple[str, str]]] = defaultdict(list)  # each word, cut before it
        for word in self._by_word:
            if symbol := SYMBOL.search(word):
                self._by_symbol[symbol[0]].append((word[: symbol.start()], word[symbol.start() :]))
        self._to_stops = tuple({word[: stop.end()] for word in self._by_word for stop in STOP.finditer(word)})

    def has(self, word: str) -> bool:
        return folded(word).lower() in self._by_word

    def protected(self, tail: str, text: Lookahead) -> int:
        """How much of the coming text ends a word such as "*键" or "A*", which is then no markup."""
        for start, rest in self._by_symbol.get(text.peek(), ()):
            begun = folded(tail).lower().endswith(start) and _is_edge(tail, len(tail) - len(start))
            goes_on = begun and all(folded(text.peek(at)).lower() == char for at, char in enumerate(rest))
            if goes_on and not IN_WORD.fullmatch(rest[-1] + text.peek(len(rest))):
                return len(rest)
        return 0

    def holds_stop(self, text: str) -> bool:
        """Is the stop that ends the text part of a word, as in "Yahoo! Mail"?"""
        tail = folded(text[-LONGEST_WORD - 1 :]).lower()
        return any(tail.endswith(part) and _is_edge(tail, len(tail) - len(part)) for part in self._to_stops)

    def find(
        self, text: str, languages_at: Callable[[int], Collection[str]] | None = None
    ) -> Iterator[Span[str]]:
        """The longest matches, from the left, of entries for the languages at each place (or for any)."""
        text, end = folded(text), 0
        for start, char in enumerate(text):
            if start >= end and char.lower() in self._lengths and _is_edge(text, start):
                allowed = languages_at(start) if languages_at else None
                if found := next(self._matches(text, start, allowed), None):
                    end = found.end
                    yield found

    def _matches(self, text: str, start: int, languages: Collection[str] | None) -> Iterator[Span[str]]:
        for length in sorted(self._lengths[text[start].lower()], reverse=True):
            word = text[start : start + length]
            for entry in self._by_word.get(word.lower(), ()):
                fits = languages is None or entry.language == "auto" or entry.language in languages
                if fits and (word == entry.word or _in_any_case(entry)) and _is_edge(text, start + len(word)):
                    yield Span(start, start + len(word), entry.reading)


def _in_any_case(entry: LexiconEntry) -> bool:
    return entry.any_case or entry.word == entry.word.lower()


def _is_edge(text: str, at: int) -> bool:
    """Not inside a spaced word or a number."""
    spans = ((at - 1, at + 1), (at - 1, at + 2), (at - 2, at + 1))
    return not any(
        start >= 0 and end <= len(text) and IN_WORD.fullmatch(text[start:end]) for start, end in spans
    )


def folded(text: str) -> str:
    """With one kind of apostrophe."""
    return text.translate(APOSTROPHES)
