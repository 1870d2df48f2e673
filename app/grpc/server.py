"""The official CosyVoice server's gRPC call, cosyvoice.CosyVoice/Inference."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError

from ...runtime.audio.decode import decode_pcm
from ...runtime.audio.encode import encode_stream
from ...runtime.errors import BadInput, Cancelled, Unavailable, import_extra
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from ...runtime.system.machine import MB
from ...runtime.threads import in_thread, iterate
from ..failures import Stalled
from ..keys import check_key, offered_keys
from ..official_requests import reply_rate, with_clip, with_speaker
from ..service import Service, refused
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


@asynccontextmanager
async def serving(service: Service) -> AsyncIterator[None]:
    settings = service.settings
    # On the wire a call that sends one message is a stream of one. Read as a stream, a message is not
    # taken in until the key has been checked.
    inference = grpc.stream_stream_rpc_method_handler(partial(_inference, service))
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
        raise Unavailable("grpc_port", address=address) from error
    await server.start()
    log.info("gRPC is at %s", address)
    try:
        yield
    finally:
        await server.stop(FAREWELL_SECONDS)


async def _inference(service: Service, _: object, context: Any) -> None:
    """A client's leaving cancels it."""
    try:
        if key := service.settings.api_key:
            check_key(offered_keys(dict(tuple(context.invocation_metadata() or ()))), key)
        async with service.unless_stalled():
            raw = await context.read()
        request = await _request(service, b"" if raw is grpc.aio.EOF else raw)
        async with service.speak(request) as stream:
            async for audio in iterate(encode_stream(stream, stream.sample_rate, "pcm", reply_rate(request))):
                for start in range(0, len(audio), MESSAGE_BYTES):
                    await _write(service, context, stream, audio[start : start + MESSAGE_BYTES])
    except Exception as error:
        if not context.done():
            failure = refused(error)
            code = "DEADLINE_EXCEEDED" if isinstance(failure, Stalled) else STATUS_CODES.get(failure.status)
            context.set_code(grpc.StatusCode[code or "INTERNAL"])
            context.set_details(str(failure)[:MAX_DETAILS])


async def _write(service: Service, context: Any, stream: Stream, audio: bytes) -> None:
    writing = asyncio.ensure_future(context.write(messages.Response(tts_audio=audio).SerializeToString()))
    # If the client leaves, nobody awaits the write, and asyncio would log its failure.
    writing.add_done_callback(lambda write: write.cancelled() or write.exception())
    try:
        async with service.unless_stalled():
            await asyncio.wait([writing])  # which a timeout does not cancel
    except Stalled:
        stream.close()
        await asyncio.wait([writing])  # a status sent while a write is pending never arrives
        raise
    if writing.exception():
        raise Cancelled("cancelled")


async def _request(service: Service, raw: bytes) -> Request:
    try:
        message = messages.Request.FromString(raw)
    except DecodeError:
        raise BadInput("grpc_message") from None
    (modes,) = message.DESCRIPTOR.oneofs
    if not (mode := message.WhichOneof(modes.name)):
        raise BadInput("grpc_mode", modes=", ".join(field.name for field in modes.fields))
    form, synthesizer = getattr(message, mode), service.synthesizer
    if hasattr(form, "spk_id"):
        instruction = getattr(form, "instruct_text", "")
        return await in_thread(partial(with_speaker, synthesizer, form.tts_text, form.spk_id, instruction))
    recording = partial(decode_pcm, form.prompt_audio, CLIP_RATE)
    make = partial(with_clip, synthesizer, form.tts_text, recording, getattr(form, "prompt_text", ""), "")
    return (await service.make_voice("clone", make))[0]
