"""SRT and WebVTT captions in the user's own words, timed by sentence."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .chunk import Chunk

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# SRT has no escapes. An invisible word joiner keeps players from taking words for tags or timings.
SRT_MARKUP = re.compile(r"<(?= */? *[A-Za-z][^<>]*>)|\{(?=\\|[A-Za-z]:)|--(?=>)")
WORD_JOINER = "\u2060"


class Cue(NamedTuple):
    start: float  # seconds
    end: float
    text: str


class Captioner:
    """Notes when each sentence is spoken, as its chunks go by."""

    def __init__(self) -> None:
        self.cues: list[Cue] = []
        self._seconds = 0.0
        self._sentence: int | None = None

    def through(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            self._note(chunk)
            yield chunk

    def _note(self, chunk: Chunk) -> None:
        start, self._seconds = self._seconds, self._seconds + chunk.duration
        if not chunk.text or not chunk.duration:  # a pause
            return
        words = _one_line(chunk.source)
        if self.cues and (chunk.sentence == self._sentence or not words):
            self.cues[-1] = self.cues[-1]._replace(end=self._seconds)
        else:
            self.cues.append(Cue(start, self._seconds, words or chunk.text))
        self._sentence = chunk.sentence


def srt(cues: Iterable[Cue]) -> str:
    return "".join(
        f"{number}\n{_timing(cue, ',')}\n{SRT_MARKUP.sub(_defused, _one_line(cue.text))}\n\n"
        for number, cue in enumerate(cues, 1)
    )


def vtt(cues: Iterable[Cue]) -> str:
    blocks = (f"{_timing(cue, '.')}\n{html.escape(_one_line(cue.text), quote=False)}\n\n" for cue in cues)
    return "WEBVTT\n\n" + "".join(blocks)


CAPTION_FORMATS: dict[str, Callable[[Iterable[Cue]], str]] = {"srt": srt, "vtt": vtt}


def _defused(markup: re.Match[str]) -> str:
    return markup[0] + WORD_JOINER


def _one_line(text: str) -> str:
    """A blank line would end the cue."""
    return " ".join(CONTROLS.sub(" ", text).split())


def _timing(cue: Cue, decimal_mark: str) -> str:
    def clock(seconds: float) -> str:
        whole, milliseconds = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"

    return f"{clock(cue.start)} --> {clock(cue.end)}"
