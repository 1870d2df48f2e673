"""One row or chapter of a job, as its file gives it."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ...runtime.errors import BadInput
from ...runtime.inference.lengths import expected_seconds
from ...runtime.messages import Message
from ...runtime.request import Request

Notify = Callable[[str], None]  # tells the user something that is no error
NUMBERS = {"speed", "volume"}
LONGEST_HEADING = 60  # characters of a row's text


@dataclass(frozen=True)
class Item:
    place: str  # where the user will find it: "line 7", "chapter 2"
    text: str = ""
    id: str = ""
    title: str | None = None  # only a chapter has one, which may be empty
    options: dict[str, str] = field(default_factory=dict)  # fields of a request, as typed
    problem: str = ""  # why it cannot be spoken, if its file already shows that
    span: tuple[float, float] | None = None  # a subtitle's start and end, in seconds

    def request(self, defaults: Request) -> Request:
        if self.problem:
            raise BadInput(self.problem)
        options: dict[str, Any] = dict(self.options)
        for name in NUMBERS & options.keys():
            options[name] = _number(name, options[name])
        return replace(defaults, text=self.text, **options)

    def heading(self, number: int) -> str:
        """What a list or a player calls it."""
        if self.title is not None:
            return self.title or f"Chapter {number}"
        return self.id or " ".join(self.text[:LONGEST_HEADING].split())

    def estimated_seconds(self, defaults: Request) -> float:
        """From its letters alone, whatever the voice."""
        return expected_seconds(self.text) / self.request(defaults).speed


def _number(name: str, typed: str) -> float:
    # None reaches a thousand, so a comma can only be a decimal mark.
    text = unicodedata.normalize("NFKC", typed).replace(",", ".")
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text.rstrip("xX×"))
    except ValueError:
        problem = f"{name} must be a number such as 1.25, not {typed[:40]!r}."
        raise BadInput(Message(problem, "row_number", name=name, value=typed[:40]), field=name) from None
