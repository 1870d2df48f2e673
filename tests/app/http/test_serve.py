"""The `serve` command, from launch to stop."""

import asyncio
import importlib.metadata
import socket
import subprocess
import sys
from datetime import datetime

import httpx
import pytest
from starlette.responses import PlainTextResponse

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.app.http import server as serving
from cosyvoice_lite.app.http.ports import listen
from cosyvoice_lite.runtime.errors import Unavailable
from support.server import TIMEOUT, running_server, wait_until
from support.stage import head, read_reply, refusal

HEAVY = {
    "av",
    "grpc",
    "httpx",
    "onnx",
    "onnxruntime",
    "piper",
    "soundfile",
    "soxr",
    "tiktoken",
    "torch",
    "websockets",
    "wyoming",
}


def test_it_starts_light_speaks_and_stops_cleanly(tmp_path, tiny_piper, models_with):
    with running_server(models_with(tiny_piper), tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}) as server:
        assert server.client.get("/health").json() == {"status": "ok"}
        imported = {line.rpartition("|")[2].strip() for line in server.log().splitlines()}
        assert "fastapi" in imported
        assert not imported & HEAVY
        reply = server.client.post("/api/tts", json={"text": "A private matter."})
        assert reply.json()["duration"] > 0
        server.process.terminate()
        assert server.process.wait(TIMEOUT) == 0
        said = [line for line in server.log().splitlines() if not line.startswith("import time:")]
    times, levels, messages = zip(*(line.split(maxsplit=2) for line in said), strict=True)
    assert all(datetime.fromisoformat(time).tzinfo for time in times)
    assert set(levels) == {"INFO"}
    assert messages[0] == f"CosyVoice Lite {importlib.metadata.version('cosyvoice-lite')} is starting."
    assert [message.split()[0] for message in messages[1:]] == ["CosyVoice", "done", "Stopping."]
    assert "private" not in "".join(said)


def test_health_does_not_wait_for_the_framework():
    check = "import sys, cosyvoice_lite.app.commands.serve; sys.exit('fastapi' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)

    async def launch():
        gate = serving.StartupGate()
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(gate), base_url="http://localhost"
        ) as client:
            early = asyncio.create_task(client.get("/api/voices"))
            assert (await client.get("/health")).json() == {"status": "ok"}
            assert not early.done()
            gate.open(PlainTextResponse("from the app"))
            assert (await early).text == (await client.get("/health")).text == "from the app"

    asyncio.run(launch())


def test_warming_loads_models_in_the_background(stage, monkeypatch):
    warm = stage.synthesizer.warm

    def slow_warm():
        stage.holding.set()
        stage.release.wait(TIMEOUT)
        warm()

    async def while_warming():
        task = asyncio.create_task(serving.warm(stage.app))
        await asyncio.to_thread(stage.holding.wait, TIMEOUT)
        replies = stage.client.get("/health"), stage.client.get("/ready")
        stage.release.set()
        await task
        return replies

    monkeypatch.setattr(stage.synthesizer, "warm", slow_warm)
    health, ready = asyncio.run(while_warming())
    assert health.status_code == 200
    refusal(ready, 503, "warming")
    assert stage.client.get("/ready").status_code == 200
    assert list(stage.synthesizer.scheduler.loaded()) == ["en_US-tiny-low"]


def test_a_port_in_use_is_a_clear_error(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--offline", "--port", str(port)]) == 1
    assert f"error: Port {port} on 127.0.0.1 is in use" in capsys.readouterr().err


def test_localhost_is_every_loopback_address_and_nonsense_is_refused():
    sockets = listen("localhost", 0)
    hosts, ports = zip(*(sock.getsockname()[:2] for sock in sockets), strict=True)
    for sock in sockets:
        sock.close()
    assert "127.0.0.1" in hosts
    assert len(set(ports)) == 1
    with pytest.raises(Unavailable, match="Cannot listen on"):
        listen("a..b", 0)


def test_a_stop_lets_requests_finish(stage, monkeypatch):
    monkeypatch.setattr(serving, "FINISH_SECONDS", TIMEOUT)
    with stage.send("/api/tts", {"text": "Hold it."}) as sock:
        wait_until(stage.holding.is_set)
        stage.server.should_exit = True
        wait_until(lambda: not stage.server.servers[0].is_serving())
        stage.release.set()
        assert read_reply(sock).json()["status"] == "success"


def test_a_stop_cancels_what_takes_too_long(stage, monkeypatch, caplog):
    monkeypatch.setattr(serving, "FINISH_SECONDS", 0)
    stage.tts("Unread.")  # cached, so that the second caller is held up only by not reading
    with (
        stage.send("/api/tts", {"text": "Hold it."}) as waiting,
        stage.send("/api/tts/stream", {"text": 'Unread. <break time="5s"/>' * 100}),
    ):
        wait_until(lambda: stage.holding.is_set() and stage.under_way == 2)
        stage.server.should_exit = True
        assert "stopping" in refusal(read_reply(waiting), 503, "cancelled")
        wait_until(lambda: not stage.server.server_state.tasks)
    assert stage.under_way == 0
    assert not list(stage.app.state.recordings.folder.path.glob("*.partial"))
    assert "Traceback" not in caplog.text


@pytest.mark.slow
def test_a_stop_does_not_wait_for_ever_on_a_stuck_thread(tmp_path):
    stuck = (
        "import threading; from cosyvoice_lite.app import cli; from cosyvoice_lite.app.http import server;"
        "server.Synthesizer.voices = lambda *_: print('stuck', flush=True) or threading.Event().wait();"
        "server.STOP_SECONDS = 0.1; cli.main()"
    )
    with (
        running_server(tmp_path, tmp_path, program=(sys.executable, "-c", stuck)) as server,
        socket.create_connection(("127.0.0.1", server.port)) as sock,
    ):
        sock.sendall(head("/api/text", "Content-Length: 11") + b'{"text":""}')
        wait_until(lambda: "stuck" in server.log())
        server.process.terminate()
        assert server.process.wait(TIMEOUT) == 0
        assert "was abandoned" in server.log()
