"""SRT and WebVTT files: an item for each cue, with its times."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from ...runtime.messages import Message
from ...runtime.text.characters import has_words
from .documents import unwrap
from .item import Item
from .text_file import TextFile

TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,6}))?"
TIMING = re.compile(rf"\s*{TIME}\s*-+ ?>\s*{TIME}(?!\S)")
MEANT_AS_TIMING = re.compile(r"\s*-?\d[\w:,.]*:[\w:,. ]*-+ ?>")
STYLING = re.compile(r"<rt>[^<]*|</?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|\u2060")
SPEAKERS_DASH = re.compile(r"^\s*[-–—](?!\d)")
LATEST = 24 * 3600  # seconds; a mistyped hour would otherwise fill the disk with silence


def are_subtitles(lines: Iterable[str]) -> bool:
    """A timetable's "9:00 -> 10:30" has no fractions of a second."""
    opening = islice(filter(str.strip, lines), 5)
    return any(line.startswith("WEBVTT") or ((times := TIMING.match(line)) and times[4]) for line in opening)


def read_subtitles(file: TextFile) -> Iterator[Item]:
    """Cues with no words, such as ♪, are left out."""
    for place, timing, lines in _cues(file):
        text = unwrap(SPEAKERS_DASH.sub("", html.unescape(STYLING.sub("", line))) for line in lines)
        if not has_words(text):
            continue
        if not (times := TIMING.match(timing)):
            yield Item(
                place,
                text,
                span=(0, 0),
                problem=Message("cue_times"),
            )
            continue
        start, end = _seconds(*times.groups()[:4]), _seconds(*times.groups()[4:])
        fault = "cue_backwards" if end <= start else "cue_too_late" if end > LATEST else ""
        yield Item(place, text, span=(start, end), problem=Message(fault) if fault else None)


def _cues(file: TextFile) -> Iterator[tuple[str, str, list[str]]]:
    lines = list(file)
    webvtt = any(line.startswith("WEBVTT") for line in lines[:5])
    starts = [index for index, line in enumerate(lines) if TIMING.match(line) or MEANT_AS_TIMING.match(line)]
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        below = lines[start + 1 : following]
        while below and not below[-1].strip():
            below.pop()
        if webvtt:  # after an empty line come notes, and the next cue's name
            below = list(takewhile(lambda line: line != "\n", below))
        elif following and len(below) > 1 and below[-1].strip().isdigit():
            below.pop()
        yield f"line {start + 1}", lines[start], below


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")
