"""What a server's event loop shares with the thread that speaks for a caller: its text, and its leaving."""

import threading
from collections.abc import Iterator
from typing import Self

from ..runtime.errors import Cancelled
from ..runtime.scheduling.stream import Stream


class Caller:
    """Its leaving stops the reading of its text, and closes its stream even if that opens later."""

    def __init__(self) -> None:
        self.left = threading.Event()
        self._stream: Stream | None = None

    def owning(self, stream: Stream) -> Stream:
        self._stream = stream
        if self.left.is_set():
            stream.close()
        return stream

    def leave(self) -> None:
        self.left.set()
        if self._stream:
            self._stream.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.leave()


class Pieces:
    """Text that is still being sent. Each iteration begins at its start, and waits for more."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._text = ""
        self._ended = self._abandoned = False
        self._changed = threading.Condition()

    def add(self, text: str) -> None:
        with self._changed:
            self._text += text[: self._most + 1 - len(self._text)]  # one more, to be refused as too long
            self._changed.notify_all()

    def end(self, *, abandoned: bool = False) -> None:
        with self._changed:
            self._ended = True
            self._abandoned |= abandoned
            self._changed.notify_all()

    def __iter__(self) -> Iterator[str]:
        taken = 0
        while piece := self._after(taken):
            taken += len(piece)
            yield piece

    def _after(self, taken: int) -> str:
        with self._changed:
            self._changed.wait_for(lambda: len(self._text) > taken or self._ended)
            if self._abandoned:
                raise Cancelled("The request was cancelled.")
            return self._text[taken:]
