"""The real HTTP server in a thread of the test's own process, where the test can direct its engines.

A sentence with the word "hold" waits for `stage.release`; one with "fail" fails.
"""

import asyncio
import http.client
import json
import socket
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

import httpx
import pytest

from cosyvoice_lite.app.http.application import create_app
from cosyvoice_lite.app.http.ports import listen
from cosyvoice_lite.app.http.server import Server
from cosyvoice_lite.app.service import Service
from cosyvoice_lite.runtime.engines import Step
from cosyvoice_lite.runtime.errors import Unavailable
from cosyvoice_lite.runtime.messages import verbatim
from cosyvoice_lite.runtime.scheduling import scheduler
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.synthesizer import Synthesizer
from support.server import TIMEOUT

RAW = {"pcm": "s16le", "ulaw": "mulaw", "alaw": "alaw"}  # ffmpeg's names for the formats with no header


@dataclass
class Stage:
    synthesizer: Synthesizer
    app: object
    server: Server
    port: int
    client: httpx.Client
    release: threading.Event = field(default_factory=threading.Event)
    holding: threading.Event = field(default_factory=threading.Event)
    spoken: list = field(default_factory=list)  # each Utterance that an engine began
    ended: list = field(default_factory=list)  # the Summary of each stream

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def under_way(self):
        return self.synthesizer.scheduler.requests

    def tts(self, text, **fields):
        reply = self.client.post("/api/tts", json={"text": text, **fields})
        assert reply.status_code == 200, reply.text
        return reply.json()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), TIMEOUT)

    def send(self, path, body):
        """A socket that has sent a whole request, and read nothing."""
        data, sock = json.dumps(body).encode(), self.connect()
        sock.sendall(head(path, f"Content-Length: {len(data)}") + data)
        return sock


class Directed:
    def __init__(self, engine, stage):
        self.sessions, self.memory, self.reentrant = engine.sessions, engine.memory, engine.reentrant
        self._engine, self._stage, self.unload = engine, stage, engine.unload

    def speak(self, utterance, report):
        self._stage.spoken.append(utterance)
        words = utterance.segment.text.lower()
        if "fail" in words:
            raise Unavailable(verbatim("The engine was told to fail."))
        while "hold" in words and not self._stage.release.wait(0.01):
            self._stage.holding.set()
            yield Step("held")
        yield from self._engine.speak(utterance, report)


@contextmanager
def staged(models, data, offline=True, **settings):
    settings = Settings(models=models, data=data, offline=offline, **settings)
    with closing(Service(synthesizer := Synthesizer(settings))) as service:
        app, sockets = create_app(service), listen("127.0.0.1", 0)
        server, port = Server(app, service), sockets[0].getsockname()[1]
        thread = threading.Thread(target=asyncio.run, args=(server.serve(sockets),), daemon=True)
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=TIMEOUT, trust_env=False, verify=False
        )
        stage = Stage(synthesizer, app, server, port, client)
        synthesizer.listeners.append(stage.ended.append)
        with client, pytest.MonkeyPatch.context() as patch:
            make_engine = scheduler.make_engine

            def directed(model, given):
                engine = make_engine(model, given)
                return Directed(engine, stage) if given is settings else engine  # other stages may be up

            patch.setattr(scheduler, "make_engine", directed)
            thread.start()
            try:
                yield stage
            finally:
                server.should_exit = True
                thread.join(TIMEOUT)
        assert not thread.is_alive()


def head(path, *headers):
    """The bytes of a POST, up to its body."""
    return "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def read_reply(sock):
    """The response that comes on a raw socket, as httpx would give it."""
    reply = http.client.HTTPResponse(sock)
    reply.begin()
    return httpx.Response(reply.status, headers=reply.getheaders(), content=reply.read())


def refusal(reply, status, code):
    """The message of an error in our shape."""
    assert reply.status_code == status, reply.text
    body = reply.json()
    assert ("reason" in body) == ("values" in body)
    body = {name: value for name, value in body.items() if name not in ("reason", "values")}
    assert body == {"status": "error", "code": code, "message": body["message"]}
    return body["message"]
