"""Failures, warnings and progress as English text that a page can word in its own language."""

from collections.abc import Iterable
from typing import Self, TypedDict

Value = str | int | float


class Note(TypedDict):
    message: str
    reason: str
    values: dict[str, Value]


class Message(str):
    """Text that also has a code, and the values that it mentions. webui/locales words every code."""

    code: str
    values: dict[str, Value]

    def __new__(cls, text: str, code: str = "", /, **values: Value) -> Self:
        made = super().__new__(cls, text)
        made.code, made.values = code, values
        return made

    def then(self, *more: str) -> "Message":
        """With further sentences, which only the English has."""
        return Message(" ".join(filter(None, (self, *more))), self.code, **self.values)


def message_of(error: BaseException) -> Message:
    """An error that was raised with plain text has its class's code."""
    first = next(iter(error.args), None)
    return first if isinstance(first, Message) else Message(str(error), getattr(error, "code", "failed"))


def notes(warnings: Iterable[str]) -> list[Note]:
    """For JSON. Plain text has no reason."""
    coded = (text if isinstance(text, Message) else Message(text) for text in warnings)
    return [Note(message=str(text), reason=text.code, values=text.values) for text in coded]


def noted(note: Note) -> Message:
    return Message(note["message"], note["reason"], **note["values"])
