"""A document as HTML, from a process of its own.

No library bounds what a file makes it unpack, and PDFium must not be shared by threads. A process can be
watched and ended, and its memory all comes back.
"""

import importlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...runtime.errors import BadInput, TooLarge
from ...runtime.messages import Message, message_of
from ...runtime.system.machine import used_memory
from ...runtime.threads import check_cancelled, on_cancel
from . import limits
from .book_details import Details

WATCH_SECONDS = 0.02
OUT_OF_MEMORY = 12  # an exit status


class Converted(NamedTuple):
    html: str
    details: Details
    notes: Sequence[Message] = ()


def converted(path: Path, format: str, encoding: str | None) -> Converted:
    """`format` names a module of `converters`."""
    command = [
        sys.executable,
        "-P",
        "-c",
        f"import {__name__} as it; it.main()",
        format,
        str(path),
        encoding or "",
    ]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process,
        on_cancel(process.kill),
    ):
        try:
            output, _ = process.communicate(timeout=limits.MAX_SECONDS)
        except subprocess.TimeoutExpired:
            raise _too_large(path) from None
        finally:
            process.kill()
    check_cancelled()
    if process.returncode == OUT_OF_MEMORY:
        raise _too_large(path)
    if process.returncode:
        raise _unreadable(path, format, Message("reader_crashed"))
    result: Converted | BadInput = pickle.loads(output)
    if isinstance(result, BadInput):
        raise result
    return result


def main() -> None:
    threading.Thread(target=_watch_memory, daemon=True).start()
    format, path, encoding = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
    try:
        result = importlib.import_module(f".converters.{format}", __package__).convert(path, encoding)
        limits.check_markup(result.html)
    except BadInput as error:
        result = error
    except Exception as error:  # a library passes on whatever a damaged file provokes
        result = _unreadable(path, format, message_of(error))
    pickle.dump(result, sys.stdout.buffer)


def _watch_memory() -> None:
    while used_memory() <= limits.MAX_MEMORY:
        time.sleep(WATCH_SECONDS)
    os._exit(OUT_OF_MEMORY)


def _too_large(path: Path) -> TooLarge:
    return TooLarge(
        "document_too_large", name=path.name, limit_bytes=limits.MAX_MEMORY, seconds=limits.MAX_SECONDS
    )


def _unreadable(path: Path, format: str, cause: Message) -> BadInput:
    return BadInput("file_unreadable", name=path.name, kind=format.upper(), cause=cause)
