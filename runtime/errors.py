"""The one family of errors, with the HTTP status and exit code of each."""

import copy
import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import Self

from .messages import Message


class SpeechError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""

    code = "failed"
    status = 500
    exit_code = 1

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field  # the argument at fault, if it was one

    def anew(self) -> Self:
        """For one that is stored: raised itself, it would keep every caller's frames, and their text."""
        return copy.copy(self)


class BadInput(SpeechError):
    code, status, exit_code = "bad_input", 400, 2


class NotFound(BadInput):
    code, status = "not_found", 404


class TooLarge(BadInput):
    code, status = "too_large", 413


class NoVoice(BadInput):
    """Nothing installed can speak the text."""

    code = "no_voice"


class MissingExtra(BadInput):
    code = "missing_extra"


class Busy(SpeechError):
    code, status = "busy", 429
    retry_after = 5  # seconds


class Unavailable(SpeechError):
    """No fault of the caller's: no model yet, a download refused, the server stopping."""

    code, status = "unavailable", 503


class Damaged(Unavailable):
    """A stored model, voice or lexicon that cannot be read."""

    code = "damaged"


class DiskFull(SpeechError):
    code, status = "disk_full", 507


class Cancelled(SpeechError):
    code, status = "cancelled", 503


def near_matches(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message about an unknown name; empty if nothing is close."""
    spellings = {spelling.casefold(): spelling for spelling in known}
    close = difflib.get_close_matches(name[:100].casefold(), spellings, cutoff=0.5)
    return f" Did you mean {' or '.join(spellings[match] for match in close)}?" if close else ""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtra(extra_advice(purpose, extra)) from error


def extra_advice(purpose: str, extra: str) -> Message:
    return Message(
        f"{purpose} needs the '{extra}' extra. In the project's folder, run: pip install '.[{extra}]'",
        "needs_extra",
        extra=extra,
    )
