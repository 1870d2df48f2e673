"""Failures, warnings and progress as plain values. en.json and zh.json word them, for Python and the page.

A wording is a format string. What follows its line break is for whoever has the command line or calls the
API, and the page leaves it out. A remedy is a value, so that the page can show a button for it.
"""

import functools
import json
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict  # pydantic takes no other before Python 3.12

LANGUAGES = ("en", "zh")
REMEDIES = ("near", "other", "install", "command")
MAX_VALUE = 1000  # characters; a value may quote what the caller sent

language: ContextVar[str] = ContextVar("language", default="en")  # of `str(message)`

Value = str | int | float


class Note(TypedDict):
    """A message as it is sent and stored."""

    message: str
    reason: str
    values: dict[str, Value]


@dataclass(frozen=True, init=False)
class Message:
    """A value may itself be a message, an error or a tuple of alternatives. `more` is a further sentence."""

    code: str
    values: dict[str, Any] = field(hash=False)

    def __init__(self, code: str, /, **values: object) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "values", {name: _plain(value) for name, value in values.items()})

    def then(self, *more: "Message") -> "Message":
        if not more:
            return self
        following = [*filter(None, [self.values.get("more")]), *more]
        return Message(self.code, **self.values | {"more": following[0].then(*following[1:])})

    def text(self, language: str) -> str:
        words, values = wordings(language), self._worded_values(language)
        shown = {name: megabytes(int(v)) if name.endswith("_bytes") else v for name, v in values.items()}
        remedies = [name for name in REMEDIES if values.get(name)]
        if "command" in remedies and "install" in remedies:
            remedies.remove("install")
        cause, *hints = words[self.code].split("\n")
        parts = [cause, *(words[f"remedy.{name}"] for name in remedies), *hints]
        return words["space"].join(part.format_map(shown) for part in parts + ["{more}"] * ("more" in values))

    def note(self) -> Note:
        return Note(message=str(self), reason=self.code, values=self._worded_values(language.get()))

    def __str__(self) -> str:
        return self.text(language.get())

    def _worded_values(self, language: str) -> dict[str, Value]:
        def worded(value: Any) -> Any:
            if isinstance(value, tuple):
                return wordings(language)["or"].join(value)
            return value.text(language) if isinstance(value, Message) else value

        return {name: worded(value) for name, value in self.values.items()}


Notify = Callable[[Message], None]  # tells the user something that is no failure
Progress = Callable[[Message, int, int], None]  # what is being done, how much is done, of how much (or 0)


def silent(*_: object) -> None:
    """Either of those, for when nobody is listening."""


@functools.cache
def wordings(language: str) -> dict[str, str]:
    return dict(json.loads(Path(__file__).with_name(f"{language}.json").read_bytes()))


def verbatim(text: str) -> Message:
    """Words that are not ours to translate."""
    return Message("", text=text)


def message_of(error: BaseException) -> Message:
    first = next(iter(error.args), None)
    return first if isinstance(first, Message) else verbatim(str(error))


def notes(messages: Iterable[Message]) -> list[Note]:
    return [message.note() for message in messages]


def noted(note: Note) -> Message:
    """Another release may have stored other codes or values. Its own words then stand."""
    message = Message(note["reason"], **note["values"])
    if isinstance(more := message.values.get("more"), str):
        message.values["more"] = verbatim(more)
    try:
        str(message)
    except (KeyError, ValueError):
        return verbatim(note["message"])
    return message


def megabytes(size: int) -> str:
    if 0 < size < 100_000:
        return f"{size / 1e3:g} KB"
    return f"{size / 1e6:,.0f} MB" if size >= 10_000_000 else f"{size / 1e6:.1f} MB"


def encodable(text: str) -> str:
    """JSON may spell a lone surrogate, which UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()


def _plain(value: object) -> object:
    """Whatever is kept must hold no traceback."""
    if isinstance(value, BaseException):
        return message_of(value)
    if isinstance(value, Message | int | float):
        return value
    if isinstance(value, tuple) and value and all(isinstance(each, str) for each in value):
        return value
    return encodable(str(value)[:MAX_VALUE])
