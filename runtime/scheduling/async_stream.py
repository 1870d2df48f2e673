"""A request's audio for `async for`, from text that may itself come from an async iterator."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable
from typing import Self

from ..request import Request
from ..speech import Chunk
from ..threads import Cancellation, blocking, in_thread
from .stream import Stream


class AsyncStream:
    """Nothing happens until the first read. Leaving the loop, or cancelling its task, cancels the rest."""

    def __init__(self, open_stream: Callable[[Request], Stream], request: Request) -> None:
        self._open, self._request = open_stream, request
        self._stream: Stream | None = None
        self._cancellation = Cancellation()

    @property
    def warnings(self) -> list[str]:
        """What has been left out or changed so far, in words."""
        return self._stream.warnings if self._stream else []

    async def opened(self) -> Stream:
        """Waits for the first sentence, which decides the voice and so the sample rate."""
        request = self._request
        if isinstance(request.text, AsyncIterable):
            request = request.but(text=blocking(request.text, asyncio.get_running_loop()))

        def open_stream() -> Stream:
            self._stream = self._open(request)
            self._cancellation.add(self._stream.close)
            return self._stream

        return self._stream or await in_thread(open_stream, self._cancellation)

    def close(self) -> None:
        """Cancel whatever is still to be made, and the wait for more text."""
        self._cancellation.cancel()

    async def __aiter__(self) -> AsyncIterator[Chunk]:
        async with self:
            async for chunk in await self.opened():
                yield chunk

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
