"""A request's audio for `async for`, from text that may itself come from an async iterator."""

import asyncio
import threading
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from typing import Self

from ..errors import Cancelled
from ..request import Request
from ..speech import Chunk
from .interruptible import in_thread
from .stream import Stream


class AsyncStream:
    """Nothing happens until the first read. Leaving the loop, or cancelling its task, cancels the rest."""

    def __init__(
        self,
        open_stream: Callable[[Request, threading.Event], Stream],
        request: Request,
        text: AsyncIterable[str],
    ) -> None:
        """`text` takes the place of the request's."""
        self._open, self._request, self._text = open_stream, request, text
        self._stream: Stream | None = None
        self._left = threading.Event()
        self._next_piece: Future[str | None] = Future()

    @property
    def warnings(self) -> list[str]:
        return self._stream.warnings if self._stream else []

    async def opened(self) -> Stream:
        """Waits for the first sentence, which decides the voice and so the sample rate."""
        if self._stream:
            return self._stream
        request = replace(self._request, text=self._pieces(asyncio.get_running_loop()))

        def open_stream() -> Stream:
            stream = self._stream = self._open(request, self._left)
            if self._left.is_set():
                stream.close()
            return stream

        try:
            return await in_thread(open_stream)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Cancel whatever is still to be made, and the wait for more text."""
        self._left.set()
        self._next_piece.cancel()
        if self._stream:
            self._stream.close()

    async def __aiter__(self) -> AsyncIterator[Chunk]:
        try:
            async for chunk in await self.opened():
                yield chunk
        finally:
            self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def _pieces(self, loop: asyncio.AbstractEventLoop) -> Iterator[str]:
        """Runs on the reader's thread, and has the loop fetch each piece."""
        pieces = aiter(self._text)

        async def fetch() -> str | None:
            return await anext(pieces, None)

        with suppress(CancelledError):
            while not self._left.is_set():
                self._next_piece = asyncio.run_coroutine_threadsafe(fetch(), loop)
                if self._left.is_set():  # `close` saw the piece before
                    self._next_piece.cancel()
                if (piece := self._next_piece.result()) is None:
                    return
                yield piece
        raise Cancelled("The stream is closed.")
