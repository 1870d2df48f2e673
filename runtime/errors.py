"""The one family of errors, with the HTTP status and exit code of each."""

import copy
import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import Any, Self

from .messages import Message


class SpeechError(Exception):
    """A refusal or a failure. `str(error)` names the cause and, where there is one, the remedy.

    Attributes:
        code: Its kind, such as "bad_input", "not_found" or "busy".
        field: The argument at fault, if one is.
    """

    code = "failed"
    status = 500
    exit_code = 1
    logged = False  # whether its request has its line in the log

    def __init__(self, message: Message | str, /, *, field: str | None = None, **values: object) -> None:
        """`message` is a code of the catalogue, with its `values`. `field` is the argument at fault."""
        super().__init__(message if isinstance(message, Message) else Message(message, **values))
        self.field = field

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


def near_matches(name: str, known: Iterable[str]) -> dict[str, Any]:
    """The remedy for an unknown name, as values; none if nothing is close."""
    spellings = {spelling.casefold(): spelling for spelling in known}
    close = difflib.get_close_matches(name[:100].casefold(), spellings, cutoff=0.5)
    return {"near": tuple(spellings[match] for match in close)} if close else {}


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtra("needs_extra", purpose=purpose, extra=extra) from error
