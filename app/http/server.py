"""Running the HTTP server and the side servers in one process, from binding to a clean stop."""

import asyncio
import errno
import logging
import signal
import socket
from contextlib import AsyncExitStack, closing, suppress

import uvicorn
from fastapi import FastAPI

from ...runtime.errors import Unavailable
from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ..installer import Installer
from .application import create_app
from .connection import connection_class
from .speaking import in_thread

FINISH_SECONDS = 5.0  # for requests under way at a stop; `docker stop` kills after 10
FAREWELL_SECONDS = 1.0  # for those then cancelled to be told so
SWEEP_SECONDS = 60.0

log = logging.getLogger("cosyvoice_lite.http")


def listen(host: str, port: int) -> list[socket.socket]:
    """A socket on each of the host's addresses, all on one port. Port 0 picks a free one."""
    sockets: list[socket.socket] = []
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        for family, _, _, _, address in dict.fromkeys(found):
            both = host == "::" and socket.has_dualstack_ipv6()
            try:
                place = (address[0], port, *address[2:])
                sockets.append(socket.create_server(place, family=family, dualstack_ipv6=both))
            except OSError as error:
                # "localhost" names ::1 even where IPv6 is off.
                if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
                    raise
            else:
                port = sockets[0].getsockname()[1]
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Unavailable(
                f"Port {port} on {host} is in use. Stop what has it, or choose another with --port."
            ) from error
        raise Unavailable(
            f"Cannot listen on {host!r}, port {port}: {error}. See --host and --port."
        ) from error
    if not sockets:
        raise Unavailable(f"{host} is not an address of this machine. Try --host 0.0.0.0.")
    return sockets


async def serve(settings: Settings, sockets: list[socket.socket]) -> None:
    """Serve until SIGTERM or SIGINT."""
    async with AsyncExitStack() as stack:
        synthesizer = stack.enter_context(Synthesizer(settings))
        installer = stack.enter_context(closing(Installer(settings)))
        app = create_app(synthesizer, installer)
        server = Server(app, synthesizer)
        # uvicorn hands each signal on when it is done. It must not end the process before this stack unwinds.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        if settings.wyoming:
            from .. import wyoming_server

            await stack.enter_async_context(wyoming_server.serving(synthesizer))
        if settings.grpc:
            from .. import grpc_server

            await stack.enter_async_context(grpc_server.serving(synthesizer))
        log.info("CosyVoice Lite is at %s", _url(sockets[0]))
        installer.first_start()
        for chore in (_sweep(app), *([warm(app)] if settings.warm else [])):
            stack.callback(asyncio.create_task(chore).cancel)
        await server.serve(sockets)


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI, synthesizer: Synthesizer) -> None:
        connection = connection_class(synthesizer.settings)
        super().__init__(
            uvicorn.Config(
                app,
                http=connection,
                ws="none",
                lifespan="off",
                log_config=None,
                log_level="error",
                access_log=False,  # it would record every audio_url
                proxy_headers=False,
                server_header=False,
            )
        )
        self._synthesizer = synthesizer
        # We cut a body off on purpose, and have logged why.
        logging.getLogger("uvicorn.error").addFilter(
            lambda record: "without completing" not in str(record.msg)
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Let requests finish for a while, then cancel them, then drop whoever is still connected."""
        log.info("Stopping.")
        stopping = asyncio.create_task(super().shutdown(sockets))
        await asyncio.wait([stopping], timeout=FINISH_SECONDS)
        await in_thread(self._synthesizer.close)
        await asyncio.wait([stopping], timeout=FAREWELL_SECONDS)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await stopping


async def _sweep(app: FastAPI) -> None:
    """Expired audio leaves the disk even while no request comes."""
    folder = app.state.recordings.folder
    while True:
        await asyncio.sleep(min(SWEEP_SECONDS, max(1.0, folder.lifetime)))
        with suppress(OSError):
            await in_thread(folder.trim)


async def warm(app: FastAPI) -> None:
    """Load what is installed, and then what a first start brings."""
    synthesizer, installer = app.state.synthesizer, app.state.installer
    app.state.warming = True
    while True:
        installing = installer.busy
        try:
            await in_thread(synthesizer.warm)
        finally:
            app.state.warming = False
        if not installing:
            return
        while installer.busy:
            await asyncio.sleep(1)


def _url(sock: socket.socket) -> str:
    host, port, *_ = sock.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
