"""What a batch is asked to do."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...runtime.audio.captions import CAPTION_FORMATS
from ...runtime.audio.encode import FORMATS, output_rate
from ...runtime.errors import BadInput
from ...runtime.messages import Message
from ...runtime.request import Request
from .sources import KINDS

M4B = "m4b"
BATCH_FORMATS = (*FORMATS, M4B)
RANGE = re.compile(r"(\d{1,9})|(\d{0,9})[-–~](\d{0,9})")


@dataclass(frozen=True)
class BatchOptions:
    file: Path
    output: Path  # a folder
    defaults: Request = field(default_factory=lambda: Request(""))  # for what a row does not say
    format: str = "wav"
    sample_rate: int | None = None
    captions: Sequence[str] = ()
    kind: str | None = None  # how to read a text file; None goes by its look
    encoding: str | None = None
    chapters: str | None = None  # such as "2-5,8"
    subfolders: bool = False  # an id such as en/welcome makes a folder
    title: str | None = None  # this and the next two outrank the book's own
    author: str | None = None
    cover: Path | None = None

    def __post_init__(self) -> None:
        _check_choices("format", [self.format], BATCH_FORMATS)
        _check_choices("captions", self.captions, list(CAPTION_FORMATS))
        _check_choices("kind", [self.kind] if self.kind else [], KINDS)
        output_rate(self.codec, 1, self.sample_rate)
        if self.output.exists() and not self.output.is_dir():
            raise BadInput(f"{self.output} is a file. Name a folder with -o.")

    @property
    def codec(self) -> str:
        return "aac" if self.format == M4B else self.format

    def chooser(self, count: int) -> Callable[[int], bool]:
        """Whether `chapters` includes a number, of `count` in all."""
        typed = unicodedata.normalize("NFKC", "1-" if self.chapters is None else self.chapters)
        ranges = []
        for part in re.split("[,、]", typed):
            if not (found := RANGE.fullmatch(re.sub(r" *([-–~]) *", r"\1", part.strip()))):
                raise BadInput(
                    Message(
                        f"chapters must be like 3, 2-5, 7- or 1,4-6, not {typed[:40]!r}.",
                        "chapters_range",
                        count=count,
                    ),
                    field="chapters",
                )
            first, last = int(found[1] or found[2] or 1), int(found[1] or found[3] or count)
            if not 1 <= first <= last <= count:
                raise BadInput(
                    Message(
                        f"{self.file.name} has chapters 1 to {count}, so {part.strip()} cannot be chosen. "
                        "--dry-run lists them.",
                        "chapters_range",
                        count=count,
                    ),
                    field="chapters",
                )
            ranges.append(range(first, last + 1))
        return lambda number: any(number in each for each in ranges)


def _check_choices(name: str, given: Sequence[str], known: Sequence[str]) -> None:
    for value in given:
        if value not in known:
            raise BadInput(f"{name} must be one of {', '.join(known)}, not {value[:40]!r}.", field=name)
