"""What is done with files, declared once: for `prerender`, `say`, `batch` and a server's jobs."""

import re
import unicodedata
from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ...runtime.audio.encode import FORMATS, output_rate
from ...runtime.errors import BadInput
from ...runtime.options import SpeechOptions

M4B = "m4b"
RANGE = re.compile(r"(\d{1,9})|(\d{0,9})[-–~](\d{0,9})")

Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class InputOptions(SpeechOptions):
    encoding: str | None = Field(
        None, description="Of the input, if it is guessed wrongly: gbk, big5, and so on"
    )


class FileOptions(InputOptions):
    format: Annotated[str, Lower] = Field("", description=", ".join(FORMATS))
    sample_rate: int | None = Field(None, description="By default the voice's own; 8000 for ulaw and alaw")
    captions: tuple[Annotated[Literal["srt", "vtt"], Lower], ...] = Field(
        (), description="Also write srt or vtt captions; give it twice for both"
    )


class BatchOptions(FileOptions):
    format: Annotated[str, Lower] = Field(
        "wav", description=f"{', '.join(FORMATS)}, or m4b for one audiobook"
    )
    kind: Literal["table", "lines", "book", "subtitles", "script"] | None = Field(
        None, description="How to read a text file; by default, by its look"
    )
    chapters: str | None = Field(None, description="Only these chapters or rows, such as 2-5,8")
    cast: tuple[str, ...] = Field(
        (), description="A voice for each speaker, such as Ana=af_bella,Ben=am_adam"
    )
    join: bool = Field(False, description="Make one track of all the rows")
    skip_failed: bool = Field(False, description="Make the one file even if some chapters or rows fail")
    subfolders: bool = Field(False, description="An id such as en/welcome makes a folder")
    title: str | None = Field(None, description="For a book's tags; by default its own, or its file's name")
    author: str | None = Field(None, description="For a book's tags; by default its own")

    @model_validator(mode="after")
    def _fits_its_format(self) -> Self:
        if self.format not in (formats := (*FORMATS, M4B)):
            raise BadInput(
                "not_a_choice", name="format", choices=", ".join(formats), value=self.format, field="format"
            )
        output_rate(self.codec, 1, self.sample_rate)
        self.parts()
        return self

    @property
    def codec(self) -> str:
        return "aac" if self.format == M4B else self.format

    def parts(self) -> dict[str, str]:
        """The voice that `cast` gives each speaker, by their name in `casefold`."""
        parts = {}
        for pair in filter(str.strip, re.split("[,，;；]", ",".join(self.cast))):
            name, _, voice = map(str.strip, pair.replace("＝", "=").partition("="))
            if not (name and voice):
                raise BadInput("cast_form", typed=pair[:40], field="cast")
            parts[name.casefold()] = voice
        return parts

    def chooser(self, name: str, count: int) -> Callable[[int], bool]:
        """Whether `chapters` includes a number, of the `count` in a file."""
        typed = unicodedata.normalize("NFKC", (self.chapters or "").strip() or "1-")
        ranges = []
        for part in map(str.strip, re.split("[,、]", typed)):
            if not (found := RANGE.fullmatch(re.sub(r" *([-–~]) *", r"\1", part))):
                raise BadInput("chapters_form", typed=typed[:40], field="chapters")
            first, last = int(found[1] or found[2] or 1), int(found[1] or found[3] or count)
            if not 1 <= first <= last <= count:
                raise BadInput("chapters_range", name=name, count=count, value=part, field="chapters")
            ranges.append(range(first, last + 1))
        return lambda number: any(number in each for each in ranges)
