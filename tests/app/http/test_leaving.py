"""Reading a text is work: on every way in it has a place in the queue, and stops when its caller leaves."""

import asyncio
import json
import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from websockets.sync.client import connect
from wyoming.event import write_event
from wyoming.tts import Synthesize

from cosyvoice_lite.app.wyoming.server import serving
from cosyvoice_lite.runtime.text import reader
from support.cloning import hum, wav
from support.official import METHOD, message, over_grpc
from support.server import TIMEOUT, free_port, wait_until
from support.stage import refusal

TEXT = "word " * 3900


@pytest.fixture
def reading(monkeypatch):
    """Reading takes 50 ms a piece, and `share` is how much of TEXT it has taken."""
    state, read = SimpleNamespace(share=0), reader.read

    def slowly(pieces):
        for piece in pieces:
            state.share += len(piece) / len(TEXT)
            threading.Event().wait(0.05)
        yield TEXT

    monkeypatch.setattr(reader, "read", lambda pieces, *a, **k: read(slowly(pieces), *a, **k))
    return state


def leave_midway(stage, reading, connection):
    with connection:
        wait_until(lambda: reading.share)
        refusal(stage.client.post("/api/tts", json={"text": TEXT}), 429, "busy")
    wait_until(lambda: stage.under_way == 0)
    assert reading.share < 0.9


@contextmanager
def posted(stage, path, **body):
    request = httpx.Request("POST", stage.url + path, **body)
    data = request.read()
    with stage.connect() as sock:
        headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        sock.sendall(f"POST {path} HTTP/1.1\r\n{headers}\r\n".encode() + data)
        yield


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/tts", {"json": {"text": TEXT}}),
        ("/api/tts/stream", {"json": {"text": TEXT}}),
        ("/api/text", {"json": {"text": TEXT}}),
        ("/v1/audio/speech", {"json": {"input": TEXT, "voice": "nova", "model": "en_US-tiny-low"}}),
        ("/inference_sft", {"data": {"tts_text": TEXT, "spk_id": "female"}}),
        ("/inference_cross_lingual", {"data": {"tts_text": TEXT}, "files": {"prompt_wav": wav(hum(1))}}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_over_http(start, reading, path, body):
    stage = start(queue_size=1)
    leave_midway(stage, reading, posted(stage, path, **body))


def test_over_the_websocket(start, reading):
    stage = start(queue_size=1)
    with connect(f"ws://127.0.0.1:{stage.port}/api/tts/ws", sock=stage.connect()) as client:
        client.send(json.dumps({"text": TEXT}))
        leave_midway(stage, reading, client)


def test_over_wyoming(start, reading):
    stage = start(queue_size=1, wyoming=(port := free_port()))

    def client():
        sock = socket.create_connection(("127.0.0.1", port), TIMEOUT)
        with sock.makefile("wb") as wire:
            write_event(Synthesize(TEXT).event(), wire)
        leave_midway(stage, reading, sock)

    async def main():
        async with serving(stage.app.state.service):
            await asyncio.to_thread(client)

    asyncio.run(main())


@pytest.mark.parametrize("mode", ["sft", "cross_lingual"])
def test_over_grpc(start, reading, mode):
    stage = start(queue_size=1, grpc=free_port())

    @contextmanager
    def calling(channel):
        speaker = {"spk_id": "female"} if mode == "sft" else {}
        call = channel.unary_stream(METHOD)(message(mode, tts_text=TEXT, **speaker))
        yield
        call.cancel()

    over_grpc(stage.synthesizer, lambda channel: leave_midway(stage, reading, calling(channel)))
