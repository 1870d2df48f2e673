"""A job's file as a batch, within the server's limits, and an outline of what it would speak."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import BinaryIO

from pydantic import BaseModel

from ...runtime import Synthesizer
from ...runtime.errors import TooLarge
from ...runtime.messages import Message, encodable
from ..batch.batch import Batch
from ..batch.names import safe_stem
from ..batch.options import M4B, BatchOptions
from ..batch.rehearsal import Rehearsal
from ..readers.item import Item
from .job_store import Remark

MAX_ROWS = 10_000
LONGEST_TITLE, LONGEST_OPENING = 200, 80  # characters
# The other notes say how the file is read, which an outline has fields for.
WARNINGS = (
    "column_unused",
    "sheet_unused",
    "cover_unused",
    "pages_scanned",
    "equations_skipped",
    "voice_shared",
    "row_warning",
)
MAX_WARNINGS = 20
SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,10}")
# At 24 kHz. Compressed formats that are not named here take 64 kbit/s at most.
BYTES_A_SECOND = {"wav": 48_000, "pcm": 48_000, "flac": 32_000}
COMPRESSED_BYTES_A_SECOND = 8_000


class Chapter(BaseModel):
    number: int
    title: str
    seconds: float
    error: Remark | None = None


class Outline(BaseModel):
    name: str
    title: str
    author: str
    kind: str
    encoding: str | None  # None for all but a text file
    opening: str  # its first words that are not ASCII, by which to judge the encoding
    chapters: list[Chapter]
    seconds: float
    expected_bytes: int
    voices: list[str]
    speakers: list[dict[str, object]]
    names: list[dict[str, object]]
    warnings: list[Remark]


@contextmanager
def received(upload: BinaryIO, name: str) -> Iterator[Path]:
    """An upload as a temporary file, under as much of its own name as is safe."""
    given = PurePosixPath(name.replace("\\", "/").rpartition("/")[2] or "text")
    stem, suffix = (given.stem, given.suffix) if SUFFIX.fullmatch(given.suffix) else (given.name, "")
    with TemporaryDirectory() as folder:
        path = Path(folder, safe_stem(stem) + suffix)
        with path.open("wb") as file:
            shutil.copyfileobj(upload, file)
        yield path


def outline(file: Path, order: BatchOptions, synthesizer: Synthesizer) -> Outline:
    notes: list[Message] = []
    screen = partial(limited, most=synthesizer.settings.max_job_text)
    with closing(Batch(file, file.with_name(".unused"), order, notes.append, screen)) as batch:
        chapters, track, opening = [], 0.0, ""
        rehearsal = Rehearsal(batch, synthesizer, notes.append)
        for number, item, seconds, error in rehearsal.rows():
            title, remark = (
                encodable(item.heading(number)[:LONGEST_TITLE]),
                Remark.of(error, number) if error else None,
            )
            chapters.append(Chapter(number=number, title=title, seconds=round(seconds, 1), error=remark))
            opening = opening or _beyond_ascii(item.text)
            track = max(track, item.span[1] if item.span and not error else 0)
    spoken = sum(chapter.seconds for chapter in chapters)
    rate = BYTES_A_SECOND.get(order.format, COMPRESSED_BYTES_A_SECOND)
    # The sentences are kept, and the rows' audio, and what is made of that.
    row_rate = BYTES_A_SECOND["wav"] if batch.joined and order.format != M4B else rate
    audio = spoken * (BYTES_A_SECOND["flac"] + row_rate) + (track or spoken) * rate
    return Outline(
        name=file.name,
        title=batch.about.title[:LONGEST_TITLE],
        author=batch.about.author[:LONGEST_TITLE],
        kind=batch.kind,
        encoding=batch.encoding,
        opening=encodable(opening),
        chapters=chapters,
        seconds=round(track or spoken, 1),
        expected_bytes=file.stat().st_size + round(audio),
        voices=sorted(rehearsal.voices),
        speakers=[
            {"name": each.name, "lines": each.lines, "voice": each.voice} for each in batch.casting.speakers
        ],
        names=[
            {"text": text, "count": count, "reading": reading} for text, count, reading in rehearsal.names()
        ],
        warnings=[Remark.of_row(each) for each in notes if each.code in WARNINGS][:MAX_WARNINGS],
    )


def _beyond_ascii(text: str) -> str:
    found = re.search(r"[!-~]{0,20}[^\0-\x7f]", text)
    return " ".join(text[found.start() :][:LONGEST_OPENING].split()) if found else ""


def limited(items: Iterable[Item], most: int) -> Iterator[Item]:
    """Counted as they are read, since a small archive may unpack to any size."""
    length = 0
    for count, item in enumerate(items, 1):
        length += len(item.text)
        if length > most:
            raise TooLarge("job_too_long", most=most)
        if count > MAX_ROWS:
            raise TooLarge("job_rows", most=MAX_ROWS)
        yield item
