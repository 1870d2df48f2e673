"""The cues of SRT, WebVTT, SBV and ASS files, as they are written."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

SUFFIXES = (".srt", ".vtt", ".sbv", ".ass", ".ssa")
TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,6}))?"
TIMING = re.compile(rf"\s*{TIME}(?:\s*-+ ?>\s*|(?<=\.\d\d\d),){TIME}(?!\S)")
MEANT_AS_TIMING = re.compile(r"\s*-?\d[\w:,.]*:[\w:,. ]*-+ ?>")
# Formats that are not read. As text, their times and tags would be spoken.
OTHERS = re.compile(
    r"(?i)\s*(?:(?P<TTML>(?:<\?xml[^>]*>\s*)?<tt[\s>:])|(?P<SAMI><sami>)|(?P<MicroDVD>\{\d+\}\{\d*\})"
    r"|(?P<LRC>(?:\[[a-z]+:[^\]\n]*\]\s*)*+\[\d+:\d\d\.\d+\](?! ?\w+[:：])))"
)
ASS_FIELDS = "layer,start,end,style,name,marginl,marginr,marginv,effect,text"
ASS_UNSPOKEN = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}[^{]*|\{[^{}]*\}")  # drawings, styling and comments


class Subtitle(NamedTuple):
    place: str
    span: tuple[float, float] | None  # None if its times cannot be read
    lines: list[str]
    speaker: str = ""


def are_subtitles(lines: Iterable[str]) -> bool:
    """A timetable's "9:00 -> 10:30" has no fractions of a second."""
    return any(
        line.startswith(("WEBVTT", "[Script Info]")) or ((times := TIMING.match(line)) and times[4])
        for line in islice(filter(str.strip, lines), 5)
    )


def subtitles_in(file: Iterable[str]) -> Iterator[Subtitle]:
    lines = list(file)
    return _events(lines) if any(line.strip().lower() == "[events]" for line in lines) else _cues(lines)


def _cues(lines: list[str]) -> Iterator[Subtitle]:
    webvtt = any(line.startswith("WEBVTT") for line in lines[:5])
    starts = [index for index, line in enumerate(lines) if TIMING.match(line) or MEANT_AS_TIMING.match(line)]
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        below = lines[start + 1 : following]
        while below and not below[-1].strip():
            below.pop()
        if webvtt:  # after an empty line come notes, and the next cue's name
            below = list(takewhile(lambda line: line != "\n", below))
        elif following and len(below) > 1 and below[-1].strip().isdigit() and ">" in lines[start]:
            below.pop()
        yield Subtitle(f"line {start + 1}", _span(lines[start]), below)


def _events(lines: list[str]) -> Iterator[Subtitle]:
    """An outline or a shadow is often the same words again, on another layer."""
    names, seen = ASS_FIELDS.split(","), set()
    for number, line in enumerate(lines, 1):
        kind, _, rest = line.strip().partition(":")
        if kind == "Format" and rest.lower().endswith("text"):
            names = [name.strip() for name in rest.lower().replace("actor", "name").split(",")]
        elif kind == "Dialogue":
            event = dict(zip(names, map(str.strip, rest.split(",", len(names) - 1)), strict=False))
            span, text = _span(f"{event.get('start')} --> {event.get('end')}"), event.get("text", rest)
            if (key := (span, text := ASS_UNSPOKEN.sub("", text))) not in seen:
                seen.add(key)
                yield Subtitle(f"line {number}", span, [text], event.get("name", ""))


def _span(timing: str) -> tuple[float, float] | None:
    times = TIMING.match(timing)
    return (_seconds(*times.groups()[:4]), _seconds(*times.groups()[4:])) if times else None


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{fraction or 0}")
