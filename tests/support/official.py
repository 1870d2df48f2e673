"""The official CosyVoice clients' requests, over HTTP and gRPC."""

import asyncio
import re

import grpc
import pytest

from cosyvoice_lite.app.grpc import server as grpc_server
from cosyvoice_lite.app.service import Service
from support.cloning import hum, wav
from support.server import TIMEOUT

KEY = "open-sesame"
WITH_KEY = [("authorization", f"Bearer {KEY}")]
METHOD = "/cosyvoice.CosyVoice/Inference"
CLIP = (hum(1.0) * 32768).astype("<i2")
FORMS = {
    "sft": {"spk_id": "中文女", "tts_text": "Hi"},
    "zero_shot": {"tts_text": "Hi", "prompt_text": "I have 2.", "prompt_wav": CLIP},
    "cross_lingual": {"tts_text": "<|yue|>好", "prompt_wav": CLIP},
    "instruct": {"tts_text": "Hi", "spk_id": "中文女", "instruct_text": "Calm."},
}  # in the order of the official cosyvoice.proto, as are each one's fields


def field(number, payload):
    """Protobuf's wire form, so that the server's definitions are not checked against themselves."""
    length, size = b"", len(payload)
    while size > 127:
        length, size = length + bytes([size & 127 | 128]), size >> 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + payload


def message(mode, **changes):
    values = [v.encode() if isinstance(v, str) else bytes(v) for v in (FORMS[mode] | changes).values()]
    form = b"".join(field(number, value) for number, value in enumerate(values, start=1))
    return field(list(FORMS).index(mode) + 1, form)


def audio_in(responses):
    payloads = [re.sub(rb"\A\x0a[\x80-\xff]*[\x00-\x7f]", b"", response) for response in responses]
    assert [field(1, payload) for payload in payloads] == responses
    return b"".join(payloads)


def call(channel, request, metadata=WITH_KEY):
    return audio_in(list(channel.unary_stream(METHOD)(request, metadata=metadata, timeout=TIMEOUT)))


def refusal(channel, request, metadata=WITH_KEY):
    with pytest.raises(grpc.RpcError) as caught:
        call(channel, request, metadata)
    return f"{caught.value.code().name}: {caught.value.details()}"


def ask(http, mode, method="GET", **changes):
    """As the official client does: a form in the body of a GET, and a clip with no telling name or type."""
    form = {name: value for name, value in (FORMS[mode] | changes).items() if value is not None}
    clip = form.pop("prompt_wav", None)
    files = None if clip is None else {"prompt_wav": ("prompt_wav", wav(clip), "application/octet-stream")}
    return http.request(method, f"/inference_{mode}", data=form, files=files)


def open_channel(port, *options):
    return grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0), *options])


def over_grpc(synthesizer, client, service=None):

    async def run():
        async with grpc_server.serving(service or Service(synthesizer)):
            with open_channel(synthesizer.settings.grpc, ("grpc.http2.bdp_probe", 0)) as channel:
                return await asyncio.to_thread(client, channel)

    return asyncio.run(run())
