"""The Wyoming port, open for as long as the server runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...runtime.errors import Unavailable
from ...runtime.synthesizer import Synthesizer
from ...runtime.system.machine import MB
from .connection import Connection
from .discovery import announcing


@asynccontextmanager
async def serving(synthesizer: Synthesizer) -> AsyncIterator[asyncio.Server]:
    settings = synthesizer.settings
    talks: set[asyncio.Task[None]] = set()

    def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(talks) >= 2 * settings.max_connections:  # too many even to be told so
            writer.transport.abort()
            return
        connection = Connection(synthesizer, reader, writer)
        talk = asyncio.create_task(connection.run(admitted=len(talks) < settings.max_connections))
        talks.add(talk)
        talk.add_done_callback(talks.discard)

    try:
        limit = int(settings.max_body_mb * MB)
        server = await asyncio.start_server(connected, settings.host, settings.wyoming, limit=limit)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen for Wyoming on {settings.host}:{settings.wyoming}: {error.strerror}. "
            "Choose another port with --wyoming."
        ) from error
    try:
        async with announcing(settings):
            yield server
    finally:
        server.close()
        for talk in talks:
            talk.cancel()
        await asyncio.gather(*talks, return_exceptions=True)
