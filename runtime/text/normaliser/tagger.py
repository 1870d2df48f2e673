"""One pass from left to right, which gives each notation in a text its class. The text is never changed.

To stay linear, a pattern repeats without bound only where a look-behind stops it from starting again inside
the same run.
"""

import heapq
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from ..spans import Span
from .locales import Locale

Value = TypeVar("Value", covariant=True)
REACH = 48  # how many characters a cue may lie from what it is about
EDGE = "(?:(?<![a-z])|(?![a-z]))"  # not within a word


@dataclass(frozen=True)
class Context:
    """A stretch of a text, and what stands around it."""

    locale: Locale
    text: str
    start: int
    end: int
    earlier: Sequence[Span[object]] = ()  # the last few that were tagged

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def sides(self) -> tuple[str, str]:
        return self.text[max(0, self.start - REACH) : self.start], self.text[self.end : self.end + REACH]

    def previous(self, between: str = "") -> object:
        """The class of an earlier span, if only what `between` matches lies between that and this."""
        gap = self.locale.compile(between)
        return next(
            (value for _, end, value in self.earlier if gap.fullmatch(self.text, end, self.start)), None
        )

    def before(self, pattern: str) -> re.Match[str] | None:
        cue = self.locale.compile(rf"(?i){EDGE}(?:{pattern})\Z")
        return cue.search(self.text, max(0, self.start - REACH), self.start)

    def after(self, pattern: str) -> re.Match[str] | None:
        return self.locale.compile(f"(?i)(?:{pattern}){EDGE}").match(self.text, self.end, self.end + REACH)

    def near(self, pattern: str) -> re.Match[str] | None:
        return self.before(f"(?:{pattern}){EDGE}{{nearby}}") or self.after(f"{{nearby}}{EDGE}(?:{pattern})")

    def shape(self, pattern: str) -> re.Match[str] | None:
        return self.locale.compile(pattern).fullmatch(self.written)

    def cued(self, *names: str) -> str:
        """The first of these cues of which some case holds, or ""."""
        cues = self.locale.data["cues"]
        return next((name for name in names if any(map(self._holds, cues.get(name, ())))), "")

    def _holds(self, case: dict[str, str]) -> bool:
        return all(
            bool(getattr(self, test.removeprefix("not_"))(argument)) != test.startswith("not_")
            for test, argument in case.items()
        )


class Notation(NamedTuple, Generic[Value]):
    """`read` takes the context and the pattern's groups. It returns None if this is not its kind."""

    pattern: str
    read: Callable[..., Value | None]


def notation(pattern: str) -> Callable[[Callable[..., Value | None]], Notation[Value]]:
    return lambda read: Notation(pattern, read)


def tag(text: str, notations: Sequence[Notation[Value]], locale: Locale) -> Iterator[tuple[Context, Value]]:
    """The notation that starts first wins, and of those that start together the one that is listed first."""
    patterns = [locale.compile(each.pattern) for each in notations]
    coming = [
        (found.start(), rank, found) for rank, each in enumerate(patterns) if (found := each.search(text))
    ]
    heapq.heapify(coming)
    earlier, end = list[Span[object]](), 0
    while coming:
        start, rank, found = heapq.heappop(coming)
        if start >= end:
            at = Context(locale, text, *found.span(), earlier)
            if (value := notations[rank].read(at, *found.groups(""))) is not None:
                earlier, end = [Span(start, found.end(), value), *earlier[:1]], found.end()
                yield at, value
        if found := patterns[rank].search(text, max(end, start + 1)):
            heapq.heappush(coming, (found.start(), rank, found))
