"""The Wyoming port, open for as long as the server runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...runtime.errors import Unavailable
from ...runtime.system.machine import MB
from ..service import Service
from .connection import WyomingConnection
from .discovery import announcing


@asynccontextmanager
async def serving(service: Service) -> AsyncIterator[asyncio.Server]:
    settings = service.settings
    talks: set[asyncio.Task[None]] = set()

    def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(talks) >= 2 * settings.max_connections:  # too many even to be told so
            writer.transport.abort()
            return
        connection = WyomingConnection(service, reader, writer)
        talk = asyncio.create_task(connection.run(admitted=len(talks) < settings.max_connections))
        talks.add(talk)
        talk.add_done_callback(talks.discard)

    try:
        limit = int(settings.max_body_mb * MB)
        server = await asyncio.start_server(connected, settings.host, settings.wyoming, limit=limit)
    except OSError as error:
        raise Unavailable(
            "wyoming_port", host=settings.host, port=settings.wyoming, cause=error.strerror
        ) from error
    try:
        async with announcing(settings):
            yield server
    finally:
        server.close()
        for talk in talks:
            talk.cancel()
        await asyncio.gather(*talks, return_exceptions=True)
