"""Cutting a sentence into cues that can be read at a glance: two short lines, for a few seconds."""

import math
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from .chunk import Word

LINE = 42  # characters
WIDE = LINE / 16  # a line holds 16 of Chinese, Japanese or Korean
LONGEST_SECONDS = 7.0
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
# Each kind of gap, with how far from the ideal place (as a share of the text) it is worth going to avoid it.
GAPS = [
    (regex.compile(r"(?<=[,;:.!?…—][\"'”’)]? |[，、；：。！？—][”’」』）]?)(?![\s—”’」』）])"), 0.0),
    (regex.compile(rf"(?<= )|(?<=[{UNSPACED}])(?=[\w“「『（])(?![ーっゃゅょッャュョ々])"), 0.2),
]
ANYWHERE = (regex.compile(r"(?=[^\p{M} ])"), 1.0)  # for a word that is longer than a line


class Cue(NamedTuple):
    start: float  # seconds
    end: float
    text: str  # on one line


def cut(cues: Iterable[Cue], words: Sequence[Word] = ()) -> Iterator[Cue]:
    """Each cue in as many as it needs. They start with their first word if `words` has it, else pro rata."""
    middles = [(word.start + word.end) / 2 for word in words]
    for cue in cues:
        yield from _cut(cue, words[bisect_left(middles, cue.start) : bisect_left(middles, cue.end)])


def lines(text: str) -> list[str]:
    """One line, or the two most even."""
    widths = _widths(text)
    if widths[-1] <= LINE:
        return [text]
    for gaps in (GAPS, [ANYWHERE]):
        for at in _breaks(text, widths, 0.5, gaps):
            if widths[len(text[:at].rstrip())] <= LINE and widths[-1] - widths[at] <= LINE:
                return [text[:at].rstrip(), text[at:]]
        if all(_widths(word)[-1] <= LINE for word in text.split()):
            break
    return []


def _cut(cue: Cue, words: Sequence[Word]) -> Iterator[Cue]:
    start, end, text = cue
    widths, fits = _widths(text), bool(lines(text))
    parts = max(
        math.ceil((end - start) / LONGEST_SECONDS), 1 if fits else math.ceil(widths[-1] / (1.8 * LINE))
    )
    if parts == 1 and fits:
        yield cue
        return
    parts = max(parts, 2)
    breaks = _breaks(text, widths, parts // 2 / parts, GAPS if fits else [*GAPS, ANYWHERE])
    if not breaks:
        yield Cue(start, min(end, start + LONGEST_SECONDS), text)
        return
    at, places = breaks[0], _places(text, words)
    earlier = bisect_left(places, at)
    if at in places and start < words[earlier].start < end:
        time = words[earlier].start
    else:
        time = start + (end - start) * widths[at] / widths[-1]
    yield from _cut(Cue(start, time, text[:at].rstrip()), words[:earlier])
    yield from _cut(Cue(time, end, text[at:]), words[earlier:])


def _breaks(
    text: str, widths: list[float], ideal: float, gaps: Iterable[tuple[regex.Pattern[str], float]]
) -> list[int]:
    """Places to break the text, the best first."""
    found = [(gap.start(), cost) for pattern, cost in gaps for gap in pattern.finditer(text)]
    ranked = sorted((cost + abs(widths[at] / widths[-1] - ideal), at) for at, cost in found)
    return [at for _, at in ranked if 0 < at < len(text)]


def _widths(text: str) -> list[float]:
    """Of all that comes before each place."""
    return [0, *accumulate(WIDE if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)]


def _places(text: str, words: Iterable[Word]) -> list[int]:
    """Where each word starts in the text."""
    places, end = [], 0
    for word in words:
        at = text.find(word.text, end)
        places.append(max(at, end))
        end = end if at < 0 else at + len(word.text)
    return places
