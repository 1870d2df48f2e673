"""Running the HTTP server and the side servers in one process, from launch to a clean stop."""

import asyncio
import logging
import os
import signal
import socket
import threading
from contextlib import AsyncExitStack, closing, suppress
from typing import TYPE_CHECKING

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ...runtime.messages import language
from ...runtime.synthesizer import Synthesizer
from ...runtime.system.machine import MB, limit_heaps
from ...runtime.threads import in_thread
from ..service import Service
from .connection import connection_class, websocket_connection
from .ports import url_of

if TYPE_CHECKING:
    from fastapi import FastAPI

FINISH_SECONDS = 5.0  # for requests under way at a stop
FAREWELL_SECONDS = 1.0  # for those then cancelled to be told so
STOP_SECONDS = 9.0  # in all; `docker stop` kills after 10
SWEEP_SECONDS = 60.0

log = logging.getLogger("cosyvoice_lite.http")


async def serve(synthesizer: Synthesizer, sockets: list[socket.socket]) -> None:
    """Serve until SIGTERM or SIGINT, and close `synthesizer`."""
    settings = synthesizer.settings
    limit_heaps()
    language.set("en")  # of the log, and of protocols that cannot ask for another
    async with AsyncExitStack() as stack:
        service = stack.enter_context(closing(Service(synthesizer)))
        gate = StartupGate()
        server = Server(gate, service)
        # uvicorn hands each signal on when it is done. It must not end the process before this stack unwinds.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        if settings.wyoming:
            from ..wyoming import server as wyoming_server

            await stack.enter_async_context(wyoming_server.serving(service))
        if settings.grpc:
            from ..grpc import server as grpc_server

            await stack.enter_async_context(grpc_server.serving(service))
        running = asyncio.create_task(server.serve(sockets))
        while not (server.started or running.done()):
            await asyncio.sleep(0.001)
        app = await in_thread(lambda: _load_app(service))
        for chore in (_sweep(app), _enforce_stop(server), *([warm(app)] if settings.warm else [])):
            stack.callback(asyncio.create_task(chore).cancel)
        gate.open(app)
        log.info("CosyVoice Lite is at %s", url_of(sockets[0]))
        await running


def _load_app(service: Service) -> "FastAPI":
    from .application import create_app

    service.installer.first_start()
    app = create_app(service)
    app.openapi()  # makes FastAPI build its routes now, which a first request would do on the event loop
    return app


class StartupGate:
    """Answers /health while FastAPI is imported, which is most of a launch. Other requests wait for it."""

    def __init__(self) -> None:
        self._app: asyncio.Future[ASGIApp] = asyncio.Future()

    def open(self, app: ASGIApp) -> None:
        self._app.set_result(app)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        early = scope["path"] == "/health" and not self._app.done()
        app = JSONResponse({"status": "ok"}) if early else await asyncio.shield(self._app)
        await app(scope, receive, send)


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, service: Service) -> None:
        connection = connection_class(service.settings)
        super().__init__(
            uvicorn.Config(
                app,
                http=connection,
                ws=websocket_connection,  # type: ignore[arg-type]
                ws_max_size=int(service.settings.max_body_mb * MB),
                ws_per_message_deflate=False,
                ws_ping_timeout=None,  # a client that plays as it reads finds our ping behind the audio
                lifespan="off",
                interface="asgi3",
                log_config=None,
                log_level="error",
                access_log=False,  # it would record every audio_url
                proxy_headers=False,
                server_header=False,
            )
        )
        self._service = service
        # We cut a body off on purpose, and have logged why.
        logging.getLogger("uvicorn.error").addFilter(
            lambda record: "without completing" not in str(record.msg)
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Let requests finish for a while, then cancel them, then drop whoever is still connected."""
        log.info("Stopping.")
        stopping = asyncio.create_task(super().shutdown(sockets))
        await in_thread(self._service.jobs.close)  # nobody waits for a job
        scheduler = self._service.synthesizer.scheduler
        with suppress(TimeoutError):
            async with asyncio.timeout(FINISH_SECONDS):
                # Wyoming's and gRPC's requests count too. A second Ctrl+C ends the wait.
                while (scheduler.requests or not stopping.done()) and not self.force_exit:
                    await asyncio.sleep(0.02)
        await in_thread(self._service.close)
        await asyncio.wait([stopping], timeout=FAREWELL_SECONDS)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await stopping


async def _enforce_stop(server: Server) -> None:
    """A thread cannot be cancelled in a download. All that we store survives a sudden exit."""

    def leave() -> None:
        log.warning("Some work did not stop, and was abandoned.")
        os._exit(0)

    while not server.should_exit:
        await asyncio.sleep(0.1)
    timer = threading.Timer(STOP_SECONDS, leave)
    timer.daemon = True
    timer.start()


async def _sweep(app: "FastAPI") -> None:
    """Take up jobs that an earlier run or another server left, and delete expired audio."""
    folder = app.state.recordings.folder
    while True:
        with suppress(OSError):
            await in_thread(app.state.service.jobs.wake)
        await asyncio.sleep(min(SWEEP_SECONDS, max(1.0, folder.lifetime)))
        with suppress(OSError):
            await in_thread(folder.trim)


async def warm(app: "FastAPI") -> None:
    """Load what is installed, and then what a first start brings."""
    synthesizer, installer = app.state.synthesizer, app.state.service.installer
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
