"""One file from a job's finished rows: an audiobook, or a voice-over."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from ...runtime.audio.captions import Cue
from ...runtime.audio.decode import read_back
from ...runtime.audio.encode import encode_file
from ...runtime.audio.remux import write_m4b
from ...runtime.messages import Message
from ...runtime.speech import Chunk, Samples
from ...runtime.threads import check_cancelled
from ..readers.item import Item
from .ledger import Audio
from .voice_over import fitted, overrun_warning, track


class Part(NamedTuple):
    number: int
    item: Item
    path: Path
    audio: Audio
    words: str  # as they have been corrected


def join_book(file: BinaryIO, parts: list[Part], tags: Mapping[str, str], cover: bytes) -> list[Cue]:
    """Returns its captions."""
    chapters = [(part.item.heading(part.number), part.path) for part in parts]
    starts = write_m4b(Path(file.name), chapters, tags, cover)
    return [cue for part, start in zip(parts, starts, strict=False) for cue in _cues(part, start)]


def join_in_turn(file: BinaryIO, parts: list[Part], format: str, rate: int, pause: float) -> list[Cue]:
    """Returns its captions. `pause` is in seconds."""
    cues: list[Cue] = []

    def chunks() -> Iterator[Chunk]:
        length = 0
        for part in parts:
            check_cancelled()
            gap = np.zeros(round(pause * rate) * bool(length), np.float32)
            cues.extend(_cues(part, (length + len(gap)) / rate))
            for samples in chain([gap], read_back(part.path, "wav", rate, part.audio.seconds)):
                length += len(samples)
                yield Chunk(samples, rate, "", "", 0)

    encode_file(file, chunks(), rate, format, rate)
    return cues


def _cues(part: Part, start: float) -> Iterator[Cue]:
    for index, cue in enumerate(part.audio.cues):
        yield Cue(start + cue.start, start + cue.end, cue.text if index else part.item.named(cue.text))


def join_track(
    file: BinaryIO,
    parts: list[Part],
    format: str,
    rate: int,
    named: bool,
    placed: Callable[[Part, float, Message | None], None],
) -> list[Cue]:
    """Returns its captions. `placed` is told each cue's seconds of speech, and its warning if any.

    `named` is whether the captions say who speaks.
    """
    timed = sorted(((part.item.span, part) for part in parts if part.item.span), key=lambda each: each[0])
    cues = []

    def clips() -> Iterator[tuple[float, Samples]]:
        for (start, end), part in timed:
            spoken = np.concatenate(
                [np.empty(0, np.float32), *read_back(part.path, "wav", rate, part.audio.seconds)]
            )
            samples = fitted(spoken, end - start, rate)
            seconds = len(samples) / rate
            placed(part, seconds, overrun_warning(seconds, end - start))
            cues.append(Cue(start, start + seconds, part.item.named(part.words) if named else part.words))
            yield start, samples

    encode_file(file, track(clips(), max(end for (_, end), _ in timed), rate), rate, format, rate)
    return cues
