"""One row or chapter of a job, as its file gives it."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any

from ...runtime.errors import BadInput
from ...runtime.inference.lengths import expected_seconds
from ...runtime.messages import Message
from ...runtime.options import SpeechOptions
from ...runtime.request import Request
from ...runtime.validation import plain_type

LONGEST_HEADING = 60  # characters of a row's text


@dataclass(frozen=True)
class Item:
    place: str  # where the user will find it: "line 7", "chapter 2"
    text: str = ""
    id: str = ""
    title: str | None = None  # only a chapter has one, which may be empty
    options: dict[str, str] = field(default_factory=dict)  # fields of a request, as typed
    problem: Message | None = None  # why it cannot be spoken, if its file already shows that
    span: tuple[float, float] | None = None  # a subtitle's start and end, in seconds
    speaker: str = ""  # as a script or a subtitle names them

    def request(self, defaults: Request) -> Request:
        if self.problem:
            raise BadInput(self.problem)
        options: dict[str, Any] = dict(self.options)
        for name in options:
            if plain_type(SpeechOptions.model_fields[name]) is float:
                options[name] = _number(name, options[name])
        return defaults.but(text=self.text, **options)

    def remark(self, message: Message, number: int = 0, *, failed: bool = False) -> Message:
        """A warning or a failure, with the place that it is about."""
        return Message(
            "row_error" if failed else "row_warning", place=self.place, number=number, message=message
        )

    def heading(self, number: int) -> str:
        """What a list or a player calls it."""
        if self.title is not None:
            return self.title or f"Chapter {number}"
        return self.id or self.named(" ".join(self.text[:LONGEST_HEADING].split()))

    def named(self, words: str) -> str:
        return f"{self.speaker}: {words}" if self.speaker else words

    def estimated_seconds(self, defaults: SpeechOptions) -> float:
        """From its letters alone, whatever the voice."""
        return expected_seconds(self.text) / self.request(Request.of(defaults)).speed


def _number(name: str, typed: str) -> float:
    # None reaches a thousand, so a comma can only be a decimal mark.
    text = unicodedata.normalize("NFKC", typed).replace(",", ".")
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text.rstrip("xX×"))
    except ValueError:
        raise BadInput("row_number", name=name, value=typed[:40], field=name) from None
