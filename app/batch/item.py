"""One row or chapter of a job, as its file gives it."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ...runtime.errors import BadInput
from ...runtime.request import Request

Notify = Callable[[str], None]  # tells the user something that is no error


@dataclass(frozen=True)
class Item:
    place: str  # where the user will find it: "line 7", "chapter 2"
    text: str = ""
    id: str = ""
    title: str | None = None  # only a chapter has one, which may be empty
    options: dict[str, str] = field(default_factory=dict)  # fields of a request, as typed
    problem: str = ""  # why it cannot be spoken, if its file already shows that

    def request(self, defaults: Request) -> Request:
        if self.problem:
            raise BadInput(self.problem)
        options: dict[str, Any] = dict(self.options)
        if "speed" in options:
            options["speed"] = _speed(options["speed"])
        return replace(defaults, text=self.text, **options)


def _speed(typed: str) -> float:
    # No speed reaches a thousand, so a comma can only be a decimal mark.
    try:
        return float(unicodedata.normalize("NFKC", typed).replace(",", ".").rstrip("xX×"))
    except ValueError:
        raise BadInput(f"speed must be a number such as 1.25, not {typed[:40]!r}.", field="speed") from None
