"""Speech as an HTTP reply, for only as long as the caller stays."""

import asyncio
import io
import json
import tempfile
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from starlette.requests import HTTPConnection
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ...runtime.audio.encode import FORMATS, encode_file, encode_stream, output_rate
from ...runtime.errors import Cancelled, SpeechError
from ...runtime.messages import Message
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from ...runtime.threads import in_thread, iterate
from ..service import Service

T = TypeVar("T")

MAX_WARNINGS_HEADER = 2000  # bytes; proxies refuse replies whose headers pass 4 KB
BLOCK_BYTES = 64 * 1024

Reply = tuple[dict[str, str], Iterator[bytes]]  # its headers and its body


class Left(Cancelled):
    logged = True  # as its stream was closed


def service_of(http: HTTPConnection) -> Service:
    service: Service = http.app.state.service
    return service


@asynccontextmanager
async def while_connected(http: HttpRequest) -> AsyncIterator[None]:
    """The block is cancelled if the caller hangs up. The body must have been read."""

    async def watch() -> None:
        while (await http.receive())["type"] != "http.disconnect":
            pass
        scope.reschedule(0)

    try:
        async with asyncio.timeout(None) as scope:
            watcher = asyncio.create_task(watch())
            try:
                yield
            finally:
                watcher.cancel()
    except TimeoutError:
        raise Left("cancelled") from None


async def spoken(http: HttpRequest, request: Request, work: Callable[[Stream], T]) -> T:
    """What `work` makes of the whole stream, in a thread."""
    async with while_connected(http), service_of(http).speak(request) as stream:
        return await in_thread(lambda: work(stream))


class StreamedSpeech(Response):
    """The reply that `render` begins, sent as it is made. An error until then gets its own status.

    After that, `error_trailer(error)` ends the body; without one, the body is cut off, which clients report.
    """

    def __init__(
        self,
        request: Request,
        render: Callable[[Stream], Reply],
        error_trailer: Callable[[SpeechError], bytes] | None = None,
    ) -> None:
        super().__init__()
        self._request, self._render, self._error_trailer = request, render, error_trailer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        http, body, ending = HttpRequest(scope, receive), None, b""
        try:
            async with while_connected(http), service_of(http).speak(self._request) as stream:
                headers, body = await in_thread(lambda: self._render(stream))
                headers |= {"cache-control": "no-store", "x-accel-buffering": "no"}
                raw = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
                await send({"type": "http.response.start", "status": 200, "headers": raw})
                async for data in iterate(body):
                    await send({"type": "http.response.body", "body": data, "more_body": True})
        except SpeechError as error:
            if body is None:
                raise
            if not self._error_trailer:
                return
            ending = self._error_trailer(error)
        with suppress(OSError):
            await send({"type": "http.response.body", "body": ending})


def streamed_audio(
    request: Request, format: str = "wav", sample_rate: int | None = None, notes: Sequence[Message] = ()
) -> Response:
    """Audio bytes as they are made. `notes` join the stream's warnings."""

    def render(stream: Stream) -> Reply:
        rate = output_rate(format, stream.sample_rate, sample_rate)
        body = encode_stream(begun(stream), stream.sample_rate, format, rate)
        return speech_headers(stream, FORMATS[format].media_type, rate, notes), body

    return StreamedSpeech(request, render)


def whole_audio(
    request: Request,
    format: str,
    scratch: Path,
    notes: Sequence[Message] = (),
    sample_rate: int | None = None,
) -> Response:
    """A file that states its length, and is not kept. It waits in `scratch`, since /tmp may be memory."""

    def render(stream: Stream) -> Reply:
        headers: dict[str, str] = {}
        rate = output_rate(format, stream.sample_rate, sample_rate)

        def blocks() -> Iterator[bytes]:
            scratch.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=scratch) as file:
                encode_file(file, stream, stream.sample_rate, format, rate)
                headers["Content-Length"] = str(file.seek(0, io.SEEK_END))
                file.seek(0)
                yield from iter(lambda: file.read(BLOCK_BYTES), b"")

        body = begun(blocks())
        return headers | speech_headers(stream, FORMATS[format].media_type, rate, notes), body

    return StreamedSpeech(request, render)


def begun(items: Iterator[T]) -> Iterator[T]:
    """The same items, once the first is made: a failure until then can still have its status."""
    return chain(list(islice(items, 1)), items)


def speech_headers(
    stream: Stream, media_type: str, rate: int, notes: Iterable[Message] = ()
) -> dict[str, str]:
    headers = {"Content-Type": media_type, "X-Voice": quote(stream.voice), "X-Sample-Rate": str(rate)}
    if warnings := [str(warning)[:300] for warning in (*notes, *stream.notes)]:
        while len(listed := json.dumps(warnings)) > MAX_WARNINGS_HEADER:
            warnings.pop()
        headers["X-Warnings"] = listed
    return headers
