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

from ...runtime.errors import BadInput, TooLarge
from ...runtime.messages import Message, encodable, message_of
from ...runtime.settings import Settings
from ..batch.batch import Batch
from ..batch.names import safe_stem
from ..batch.options import BatchOptions
from ..readers.item import Item
from ..readers.sources import reading_of
from .job_store import Remark

MAX_ROWS = 10_000
LONGEST_TITLE, LONGEST_OPENING = 200, 80  # characters
# The other notes say how the file is read, which an outline has fields for.
WARNINGS = ("column_unused", "sheet_unused", "cover_unused")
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
    encoding: str | None  # None for an EPUB or a workbook
    opening: str  # its first words that are not ASCII, by which to judge the encoding
    chapters: list[Chapter]
    seconds: float
    expected_bytes: int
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


def outline(file: Path, order: BatchOptions, settings: Settings) -> Outline:
    notes: list[Message] = []
    screen = partial(limited, most=settings.max_job_text)
    with closing(Batch(file, file.with_name(".unused"), order, notes.append, screen)) as batch:
        chapters, track, opening = [], 0.0, ""
        for (number, item, _), result in batch.rows():
            opening = opening or _beyond_ascii(item.text)
            if result.status != "skipped":
                chapters.append(chapter := _chapter(number, item, order))
                track = max(track, item.span[1] if item.span and not chapter.error else 0)
        about = batch.about
    spoken = sum(chapter.seconds for chapter in chapters)
    rate = BYTES_A_SECOND.get(order.format, COMPRESSED_BYTES_A_SECOND)
    # The rows' audio is kept until the one file has been made of it. A voice-over's is WAV.
    audio = spoken * BYTES_A_SECOND["wav"] + track * rate if track else 2 * spoken * rate
    kind, encoding = reading_of(file, order.kind, order.encoding)
    return Outline(
        name=file.name,
        title=about.title[:LONGEST_TITLE],
        author=about.author[:LONGEST_TITLE],
        kind=kind,
        encoding=encoding,
        opening=encodable(opening),
        chapters=chapters,
        seconds=round(track or spoken, 1),
        expected_bytes=file.stat().st_size + round(audio),
        warnings=[Remark.of(each) for each in notes if each.code in WARNINGS],
    )


def _chapter(number: int, item: Item, defaults: BatchOptions) -> Chapter:
    title = encodable(item.heading(number)[:LONGEST_TITLE])
    try:
        return Chapter(number=number, title=title, seconds=round(item.estimated_seconds(defaults), 1))
    except BadInput as error:
        return Chapter(number=number, title=title, seconds=0, error=Remark.of(message_of(error), number))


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
