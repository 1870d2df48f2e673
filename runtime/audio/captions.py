"""SRT and WebVTT captions in the user's own words."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from .chunk import Chunk, Word, words_of
from .cues import Cue, cut, lines

__all__ = ["CAPTION_FORMATS", "Captioner", "Cue", "srt", "vtt"]

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# SRT has no escapes. An invisible word joiner keeps players from taking words for tags or timings.
SRT_MARKUP = re.compile(r"<(?= */? *[A-Za-z][^<>]*>)|\{(?=\\|[A-Za-z]:)|--(?=>)")
WORD_JOINER = "\u2060"


class Captioner:
    """Notes when each sentence and word is spoken, as its chunks go by."""

    def __init__(self) -> None:
        self.cues: list[Cue] = []
        self.words: list[Word] = []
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
        self.words += words_of([chunk], start)
        source = _one_line(chunk.source)
        if self.cues and (chunk.sentence == self._sentence or not source):
            self.cues[-1] = self.cues[-1]._replace(end=self._seconds)
        else:
            self.cues.append(Cue(start, self._seconds, source or chunk.text))
        self._sentence = chunk.sentence


def srt(cues: Iterable[Cue], words: Sequence[Word] = ()) -> str:
    return "".join(
        f"{number}\n{_timing(cue, ',')}\n{SRT_MARKUP.sub(_defused, text)}\n\n"
        for number, (cue, text) in enumerate(_laid_out(cues, words), 1)
    )


def vtt(cues: Iterable[Cue], words: Sequence[Word] = ()) -> str:
    blocks = (
        f"{_timing(cue, '.')}\n{html.escape(text, quote=False)}\n\n" for cue, text in _laid_out(cues, words)
    )
    return "WEBVTT\n\n" + "".join(blocks)


CAPTION_FORMATS = {"srt": srt, "vtt": vtt}


def _laid_out(cues: Iterable[Cue], words: Sequence[Word]) -> Iterator[tuple[Cue, str]]:
    for cue in cut((each._replace(text=_one_line(each.text)) for each in cues), words):
        yield cue, "\n".join(lines(cue.text) or [cue.text])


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
