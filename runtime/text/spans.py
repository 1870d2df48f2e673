"""Stretches of a text, and text that remembers where it came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

Value = TypeVar("Value", covariant=True)
Origins = tuple[tuple[int, int], ...]


class Span(NamedTuple, Generic[Value]):
    start: int
    end: int
    value: Value


@dataclass(frozen=True)
class Aligned:
    """Text in which each character knows the start and end of what it stands for in the source."""

    text: str = ""
    origins: Origins = ()

    @classmethod
    def of(cls, source: str, start: int = 0) -> "Aligned":
        return cls(source, tuple(pairwise(range(start, start + len(source) + 1))))

    @classmethod
    def standing_for(cls, words: str, start: int, end: int) -> "Aligned":
        return cls(words, ((start, end),) * len(words))

    def said_as(self, words: str) -> "Aligned":
        """Other words for the whole of it."""
        return self.replaced([Span(0, len(self.text), words)]) if self.text else self

    def __getitem__(self, part: slice) -> "Aligned":
        return Aligned(self.text[part], self.origins[part])

    def __add__(self, other: "Aligned") -> "Aligned":
        return Aligned(self.text + other.text, self.origins + other.origins)

    def offset(self, in_source: int) -> int:
        """How many characters stand for something that starts before that place."""
        return bisect_left(self.origins, in_source, key=lambda origin: origin[0])

    def offset_before(self, in_source: int) -> int:
        """How many stand for something that has ended by then."""
        return bisect_right(self.origins, in_source, key=lambda origin: origin[1])

    def replaced(self, edits: Iterable[Span[str]]) -> "Aligned":
        """The edits are in order, and none is of an empty stretch."""
        texts, origins, at = [], list[tuple[int, int]](), 0
        for start, end, new in edits:
            if new != self.text[start:end]:
                texts += [self.text[at:start], new]
                origins += self.origins[at:start]
                origins += [(self.origins[start][0], self.origins[end - 1][1])] * len(new)
                at = end
        return Aligned("".join(texts) + self.text[at:], (*origins, *self.origins[at:])) if texts else self

    def sub(self, pattern: Any, new: str | Callable[[Any], str]) -> "Aligned":
        """As a compiled pattern's own `sub`."""
        return self.replaced(
            Span(found.start(), found.end(), new(found) if callable(new) else found.expand(new))
            for found in pattern.finditer(self.text)
        )

    def strip(self) -> "Aligned":
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]
