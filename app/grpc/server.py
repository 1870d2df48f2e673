"""The official CosyVoice server's gRPC call, cosyvoice.CosyVoice/Inference."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError
from starlette.datastructures import Headers

from ...runtime.audio.decode import decode_pcm
from ...runtime.audio.encode import encode_stream
from ...runtime.errors import BadInput, Cancelled, Unavailable, import_extra
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from ...runtime.synthesizer import Synthesizer
from ...runtime.system.machine import MB
from ..callers import Caller
from ..http.arrivals import graphs_in_time, open_when_installed
from ..http.errors import explain
from ..http.guard import check_key, offered_keys
from ..http.speaking import in_thread
from ..installer import Installer
from ..logs import log_refusal
from ..official_requests import reply_rate, with_clip, with_speaker
from . import messages as messages

grpc = import_extra("grpc", "grpc", "The gRPC server")

CLIP_RATE = 16_000
MESSAGE_BYTES = 1 << 16  # well under the 4 MB that clients accept by default
MAX_DETAILS = 500  # characters; percent-encoded, they must fit a client's 8 KB of metadata
FAREWELL_SECONDS = 1.0
STATUS_CODES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    404: "NOT_FOUND",
    413: "RESOURCE_EXHAUSTED",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
    507: "RESOURCE_EXHAUSTED",
}

log = logging.getLogger("cosyvoice_lite.grpc")


class Stalled(Cancelled):
    code = "stalled"


@asynccontextmanager
async def serving(synthesizer: Synthesizer, installer: Installer) -> AsyncIterator[None]:
    settings = synthesizer.settings
    # On the wire a call that sends one message is a stream of one. Read as a stream, a message is not
    # taken in until the key has been checked.
    inference = grpc.stream_stream_rpc_method_handler(partial(_inference, synthesizer, installer))
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler(messages.SERVICE, {messages.METHOD: inference})],
        maximum_concurrent_rpcs=settings.max_connections,
        options=[
            ("grpc.so_reuseport", 0),  # else a second server would silently take half of the calls
            ("grpc.max_receive_message_length", min(int(settings.max_upload_mb * MB), 2**31 - 1)),
            ("grpc.max_allowed_incoming_connections", settings.max_connections),
            ("grpc.server_handshake_timeout_ms", int(settings.stall_seconds * 1000)),
            ("grpc.keepalive_time_ms", int(max(10, settings.stall_seconds) * 1000)),  # finds dead peers
            ("grpc.max_connection_idle_ms", int(settings.stall_seconds * 1000)),
        ],
    )
    host = settings.host or "::"
    address = f"[{host}]:{settings.grpc}" if ":" in host else f"{host}:{settings.grpc}"
    try:
        server.add_insecure_port(address)
    except RuntimeError as error:
        raise Unavailable(
            f"Cannot listen for gRPC on {address}. If it is in use, choose another with --grpc."
        ) from error
    await server.start()
    log.info("gRPC is at %s", address)
    try:
        yield
    finally:
        await server.stop(FAREWELL_SECONDS)


async def _inference(synthesizer: Synthesizer, installer: Installer, _: object, context: Any) -> None:
    settings, request = synthesizer.settings, None
    try:
        if settings.api_key:
            check_key(offered_keys(_headers(context)), settings.api_key)
        async with _unless_stalled(settings.stall_seconds):
            raw = await context.read()
        raw = b"" if raw is grpc.aio.EOF else raw
        with Caller() as caller:  # a client's leaving cancels this task
            request = await in_thread(partial(_request, synthesizer, installer, raw, caller.left))
            opening = partial(open_when_installed, synthesizer, installer, request, caller.left)
            with await in_thread(lambda: caller.owning(opening())) as stream:
                await _send(stream, reply_rate(request), context, settings.stall_seconds)
    except Exception as error:
        if not context.done():
            failure = explain(error)
            if not request:
                log_refusal(failure)
            code = (
                "DEADLINE_EXCEEDED"
                if isinstance(failure, Stalled)
                else STATUS_CODES.get(failure.status, "INTERNAL")
            )
            context.set_code(grpc.StatusCode[code])
            context.set_details(str(failure)[:MAX_DETAILS].encode(errors="replace").decode())


async def _send(stream: Stream, rate: int, context: Any, stall_seconds: float) -> None:
    pieces = encode_stream(stream, stream.sample_rate, "pcm", rate)
    while (audio := await in_thread(lambda: next(pieces, None))) is not None:
        for start in range(0, len(audio), MESSAGE_BYTES):
            response = messages.Response(tts_audio=audio[start : start + MESSAGE_BYTES])
            writing = asyncio.ensure_future(context.write(response.SerializeToString()))
            # If the client leaves, nobody awaits the write, and asyncio would log its failure.
            writing.add_done_callback(lambda write: write.cancelled() or write.exception())
            try:
                async with _unless_stalled(stall_seconds):
                    await asyncio.wait([writing])  # which a timeout does not cancel
                writing.result()
            except Stalled:
                stream.close()
                await writing  # a status sent while a write is pending never arrives
                raise


def _request(synthesizer: Synthesizer, installer: Installer, raw: bytes, left: threading.Event) -> Request:
    try:
        message = messages.Request.FromString(raw)
    except DecodeError:
        raise BadInput("The message is not a cosyvoice.Request, or its text is not UTF-8.") from None
    (modes,) = message.DESCRIPTOR.oneofs
    if not (mode := message.WhichOneof(modes.name)):
        raise BadInput(f"The request must set one of {', '.join(field.name for field in modes.fields)}.")
    form = getattr(message, mode)
    if hasattr(form, "spk_id"):
        return with_speaker(synthesizer, form.tts_text, form.spk_id, getattr(form, "instruct_text", ""))
    recording = partial(decode_pcm, form.prompt_audio, CLIP_RATE)
    transcript, graphs = getattr(form, "prompt_text", ""), graphs_in_time(synthesizer, installer)
    request, _ = with_clip(synthesizer, form.tts_text, recording, transcript, graphs, left)
    return request


def _headers(context: Any) -> Headers:
    metadata = context.invocation_metadata() or ()
    return Headers(
        raw=[(name.encode(), value.encode()) for name, value in metadata if isinstance(value, str)]
    )


@asynccontextmanager
async def _unless_stalled(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Stalled(f"The client sent or read nothing for {seconds:g} seconds.") from None
