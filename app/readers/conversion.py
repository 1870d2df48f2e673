"""A document as HTML, from a process of its own.

No library bounds what a file makes it unpack, and PDFium must not be shared by threads. A process can be
watched and ended, and its memory all comes back.
"""

import importlib
import pickle
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

from ...runtime.errors import BadInput, TooLarge
from ...runtime.messages import Message, message_of
from ...runtime.threads import check_cancelled
from . import limits
from .book_details import Details

WATCH_SECONDS = 0.02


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
        TemporaryFile() as output,
        psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            _watch(process, path.name)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        output.seek(0)
        if process.returncode:
            raise _unreadable(path, format, Message("reader_crashed"))
        result: Converted | BadInput = pickle.load(output)
    if isinstance(result, BadInput):
        raise result
    return result


def main() -> None:
    format, path, encoding = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
    try:
        result = importlib.import_module(f".converters.{format}", __package__).convert(path, encoding)
        limits.check_markup(result.html)
    except BadInput as error:
        result = error
    except Exception as error:  # a library passes on whatever a damaged file provokes
        result = _unreadable(path, format, message_of(error))
    pickle.dump(result, sys.stdout.buffer)


def _watch(process: psutil.Popen, name: str) -> None:
    """With its children, since on Windows a virtual environment's Python only starts the real one."""
    deadline = time.monotonic() + limits.MAX_SECONDS
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            used = sum(each.memory_info().rss for each in (process, *process.children()))
            if used > limits.MAX_MEMORY or time.monotonic() > deadline:
                raise TooLarge(
                    "document_too_large", name=name, limit_bytes=limits.MAX_MEMORY, seconds=limits.MAX_SECONDS
                )
        check_cancelled()
        time.sleep(WATCH_SECONDS)


def _unreadable(path: Path, format: str, cause: Message) -> BadInput:
    return BadInput("file_unreadable", name=path.name, kind=format.upper(), cause=cause)
