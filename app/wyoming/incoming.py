"""What a client sends, kept within the limits."""

import asyncio
from contextlib import suppress
from typing import cast

from wyoming.event import Event, async_read_event

from ...runtime.errors import BadInput, TooLarge


class BoundedReader:
    """What `async_read_event` needs of a reader. Alone, it would wait for any length that a header claims."""

    def __init__(self, reader: asyncio.StreamReader, most: int) -> None:
        self._reader, self._most = reader, most

    async def readline(self) -> bytes:
        try:
            return await self._reader.readuntil()
        except asyncio.LimitOverrunError:
            raise TooLarge("event_too_large", most=self._most) from None

    async def readexactly(self, count: int) -> bytes:
        if count > self._most:
            raise TooLarge("event_too_large", most=self._most)
        return await self._reader.readexactly(count)

    async def event(self) -> Event:
        with suppress(AttributeError, KeyError, TypeError, RecursionError):
            event = await async_read_event(cast(asyncio.StreamReader, self))
            if event and isinstance(event.data, dict):
                return event
        raise BadInput("not_wyoming")
