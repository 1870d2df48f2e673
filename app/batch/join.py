"""One file from a job's finished rows: an audiobook, or a voice-over."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from ...runtime.audio.captions import Cue
from ...runtime.audio.decode import read_back
from ...runtime.audio.encode import encode_file
from ...runtime.audio.remux import write_m4b
from ...runtime.messages import Message
from ...runtime.speech import Samples
from ..readers.item import Item
from .ledger import Audio
from .voice_over import fitted, overrun_warning, track


class Part(NamedTuple):
    number: int
    item: Item
    path: Path
    audio: Audio


def join_book(file: BinaryIO, parts: list[Part], tags: Mapping[str, str], cover: bytes) -> list[Cue]:
    """Returns its captions."""
    chapters = [(part.item.heading(part.number), part.path) for part in parts]
    starts = write_m4b(Path(file.name), chapters, tags, cover)
    return [
        Cue(start + cue.start, start + cue.end, cue.text)
        for part, start in zip(parts, starts, strict=False)
        for cue in part.audio.cues
    ]


def join_track(
    file: BinaryIO,
    parts: list[Part],
    format: str,
    rate: int,
    placed: Callable[[Part, float, Message | None], None],
) -> list[Cue]:
    """Returns its captions. `placed` is told each cue's seconds of speech, and its warning if any."""
    timed = sorted(((part.item.span, part) for part in parts if part.item.span), key=lambda each: each[0])
    cues = []

    def clips() -> Iterator[tuple[float, Samples]]:
        for (start, end), part in timed:
            spoken = np.concatenate(list(read_back(part.path, "wav", rate, part.audio.seconds)))
            samples = fitted(spoken, end - start, rate)
            seconds = len(samples) / rate
            placed(part, seconds, overrun_warning(seconds, end - start))
            cues.append(Cue(start, start + seconds, part.item.text))
            yield start, samples

    encode_file(file, track(clips(), max(end for (_, end), _ in timed), rate), rate, format, rate)
    return cues
