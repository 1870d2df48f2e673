"""One client's connection: uvicorn's, with a limit on their number and on stalling."""

import asyncio
import socket
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from ...runtime.errors import BadInput, SpeechError, Unavailable
from ...runtime.settings import Settings
from .errors import error_response
from .guard import SAFETY_HEADERS

# The kernel would grow this to megabytes: minutes of speech made for a client that reads nothing, and
# minutes in which one that plays as it reads shows no progress.
SEND_BUFFER = 128 * 1024
PROGRESS_BYTES = 1024  # a sender that drips less than this in stall_seconds has stalled
LINGER_SECONDS = 2.0  # closing on unread data resets the connection, and the client loses our reply


class TooManyConnections(Unavailable):
    code = "too_many_connections"
    retry_after = 5  # seconds


def connection_class(settings: Settings) -> type[asyncio.Protocol]:
    return type("Connection", (Connection,), {"settings": settings})


def websocket_connection(**arguments: Any) -> asyncio.Protocol:
    """uvicorn's own, imported for the first WebSocket and not at launch."""
    from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

    return WebSocketsSansIOProtocol(**arguments)


class Connection(H11Protocol):
    settings: Settings
    _crowded = _refused = _upgraded = False
    _received = 0  # bytes since the last progress
    _unsent = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        with suppress(OSError):
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
        self._progress()
        self._watch()
        if len(self.connections) > self.settings.max_connections:
            self.connections.discard(self)
            self._crowded = True  # told once it speaks: some clients fail on a reply before their request
            self._linger()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._refused:
            return
        if self._crowded:
            most = self.settings.max_connections
            self._refuse(TooManyConnections("too_many_connections", most=most))
            return
        self._received += len(data)
        # The rest of a body that was refused early is thrown away, and does not count.
        if self._received >= PROGRESS_BYTES and self.conn.our_state is not h11.DONE:
            self._progress()
        super().data_received(data)

    def resume_writing(self) -> None:
        self._progress()
        super().resume_writing()

    def on_response_complete(self) -> None:
        self._progress()
        super().on_response_complete()

    def handle_websocket_upgrade(self, event: h11.Request) -> None:
        self._upgraded = True  # from now on we hear nothing of the connection, and only watch it
        super().handle_websocket_upgrade(event)

    def send_400_response(self, msg: str) -> None:
        if self.cycle is None or self.conn.our_state is h11.IDLE:
            self._refuse(BadInput("bad_http"))
        else:  # a route is reading the broken body, or has replied
            if self.conn.our_state is h11.SEND_RESPONSE:
                self.transport.write(_raw_reply(BadInput("bad_chunks")))
            self.cycle.disconnected = True
            self.transport.close()

    def _refuse(self, error: SpeechError) -> None:
        self._refused = True
        self.transport.write(_raw_reply(error))
        with suppress(OSError):
            self.transport.write_eof()
        self._linger()

    def _linger(self) -> None:
        self._timer.cancel()
        self._timer: asyncio.TimerHandle = self.loop.call_later(LINGER_SECONDS, self.transport.abort)

    def _progress(self) -> None:
        self._received = 0
        self._progressed_at = self.loop.time()

    def _watch(self) -> None:
        """Drop a client that we are waiting for, to send or to read, once it has stalled."""
        unsent = self.transport.get_write_buffer_size()
        if self.transport.is_closing() and not unsent:
            return
        waiting = unsent or (not self._upgraded and self.conn.their_state in (h11.IDLE, h11.SEND_BODY))
        if not waiting or unsent < self._unsent:
            self._progress()
        self._unsent = unsent
        self._timer = self.loop.call_later(self.settings.stall_seconds / 8, self._watch)
        if self.loop.time() - self._progressed_at >= self.settings.stall_seconds:
            self.transport.abort()


def _raw_reply(error: SpeechError) -> bytes:
    reply = error_response("", error, {"Connection": "close"})
    status = f"HTTP/1.1 {error.status} {HTTPStatus(error.status).phrase}".encode()
    return b"\r\n".join([status, *map(b": ".join, reply.raw_headers + SAFETY_HEADERS), b"", reply.body])
