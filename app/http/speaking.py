"""Speaking for an HTTP caller: off the event loop, and only for as long as the caller stays."""

import asyncio
import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar
from urllib.parse import quote

from starlette.datastructures import State
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ...runtime.audio.encode import FORMATS, encode_stream, output_rate
from ...runtime.errors import Cancelled, SpeechError
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from ...runtime.speech import Chunk
from ..callers import Caller
from ..logs import redacted
from .arrivals import open_when_installed
from .errors import LOGGED, explain

T = TypeVar("T")

MAX_WARNINGS_HEADER = 2000  # bytes; proxies refuse replies whose headers pass 4 KB

log = logging.getLogger("cosyvoice_lite.http")

# A thread is made only when none is idle, and a connection holds at most one, so max_connections bounds
# them. No request ever waits for a thread behind one that is blocked on synthesis or on a slow reader.
_threads = ThreadPoolExecutor(sys.maxsize, "http")


async def in_thread(work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(_threads.submit(work))


async def while_connected(http: HttpRequest, work: Callable[[Caller], T]) -> T:
    """Run `work` in a thread, for a caller that leaves by hanging up. The body must have been read."""
    caller = Caller()

    async def watch() -> None:
        with caller:
            while (await http.receive())["type"] != "http.disconnect":
                pass

    watcher = asyncio.create_task(watch())
    try:
        return await in_thread(lambda: work(caller))
    finally:
        watcher.cancel()


async def speak(http: HttpRequest, request: Request, work: Callable[[Stream], T]) -> T:
    """Open a stream and run `work` on it, both in one thread. The stream closes if the caller leaves."""
    http.scope[LOGGED] = True

    def run(caller: Caller) -> T:
        with open_for(caller, http.app.state, request) as stream:
            return work(stream)

    return await while_connected(http, run)


def open_for(caller: Caller, state: State, request: Request) -> Stream:
    return caller.owning(open_when_installed(state.synthesizer, state.installer, request, caller.left))


class Wire:
    """A response as its speaking thread sees it. Sending blocks while the reader is behind."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._loop = asyncio.get_running_loop()
        self.started = False

    def start(self, media_type: str, headers: Mapping[str, str]) -> None:
        fields = {
            "content-type": media_type,
            "cache-control": "no-store",
            "x-accel-buffering": "no",
            **headers,
        }
        raw = [(name.lower().encode(), value.encode()) for name, value in fields.items()]
        self.started = True
        self._pass({"type": "http.response.start", "status": 200, "headers": raw})

    def send(self, data: bytes) -> None:
        if data:
            self._pass({"type": "http.response.body", "body": data, "more_body": True})

    def _pass(self, message: Message) -> None:
        async def deliver() -> None:
            await self._send(message)

        asyncio.run_coroutine_threadsafe(deliver(), self._loop).result()


class StreamedSpeech(Response):
    """What `write` sends, as it sends it. An error before `wire.start` gets its own status.

    After that, `last_words(error)` ends the body; without any, the body is cut off, which clients report.
    """

    def __init__(
        self,
        request: Request,
        write: Callable[[Stream, Wire], None],
        last_words: Callable[[SpeechError], bytes] | None = None,
    ) -> None:
        super().__init__()
        self._request = request
        self._write = write
        self._last_words = last_words

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        wire, ending = Wire(send), b""
        try:
            await speak(HttpRequest(scope, receive), self._request, lambda stream: self._write(stream, wire))
        except Exception as error:
            if not wire.started:
                raise
            failure = explain(error)
            if not isinstance(failure, Cancelled):
                log.warning("A stream ended early: %s", redacted(str(failure)))
            if not self._last_words:
                return
            ending = self._last_words(failure)
        with suppress(OSError):
            await send({"type": "http.response.body", "body": ending})


def streamed_audio(
    request: Request, format: str = "wav", sample_rate: int | None = None, notes: Sequence[str] = ()
) -> Response:
    """The response that speaks `request` as audio bytes. `notes` join the stream's warnings."""

    def write(stream: Stream, wire: Wire) -> None:
        rate = output_rate(format, stream.sample_rate, sample_rate)
        chunks = after_first_audio(stream)
        wire.start(FORMATS[format].media_type, speech_headers(stream, rate, notes))
        for data in encode_stream(chunks, stream.sample_rate, format, rate):
            wire.send(data)

    return StreamedSpeech(request, write)


def after_first_audio(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """The same chunks, once the first is made: a failure until then can still have its status."""
    return chain(list(islice(chunks, 1)), chunks)


def speech_headers(stream: Stream, sample_rate: int, notes: Iterable[str] = ()) -> dict[str, str]:
    headers = {"X-Voice": quote(stream.voice), "X-Sample-Rate": str(sample_rate)}
    if warnings := [warning[:300] for warning in (*notes, *stream.warnings)]:
        while len(listed := json.dumps(warnings)) > MAX_WARNINGS_HEADER:
            warnings.pop()
        headers["X-Warnings"] = listed
    return headers
