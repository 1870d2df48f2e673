"""Audio as it is made, and callers that leave, stall or crowd in."""

import base64
import json
import re
import socket
import time
from contextlib import ExitStack, suppress

import httpx
import numpy as np
import pytest

from cosyvoice_lite.app.http import connection
from cosyvoice_lite.runtime.audio.encode import FORMATS, pcm16
from support.ffmpeg import decode
from support.server import wait_until
from support.stage import RAW, read_reply, refusal

NDJSON = {"Accept": "application/x-ndjson"}
LONG = 'Wait. <break time="5s"/>' * 100  # far more audio than any buffer holds


def test_a_stream_has_one_header_and_the_whole_files_samples(shared):
    text = "First of all. Then more. Then the end."
    reply = shared.client.post("/api/tts/stream", json={"text": text})
    wanted = shared.synthesizer.say(text)
    assert reply.content.startswith(b"RIFF")
    assert reply.content[44:] == pcm16(wanted.samples)
    assert (reply.headers["x-voice"], reply.headers["x-sample-rate"]) == (wanted.voice, "22050")
    assert "x-warnings" not in reply.headers


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_streams(shared, format):
    body = {"text": "One of each. And again.", "format": format, "sample_rate": 24_000}
    reply = shared.client.post("/api/tts/stream", json=body)
    wanted = shared.synthesizer.say(body["text"])
    samples = decode(reply.content, 24_000, raw=RAW.get(format))
    assert (reply.headers["content-type"], reply.headers["x-sample-rate"]) == (
        FORMATS[format].media_type,
        "24000",
    )
    assert len(samples) / 24_000 == pytest.approx(wanted.duration, abs=0.2)
    assert np.std(samples) == pytest.approx(np.std(wanted.samples), rel=0.2)


def test_warnings_are_one_short_ascii_header(shared):
    fields = {f"{number}\r\nX-Evil: " + "😀" * 40: 1 for number in range(9)}
    reply = shared.client.post("/api/tts/stream", json={"text": "Hi.", **fields})
    assert "x-evil" not in reply.headers
    assert len(reply.headers["x-warnings"]) <= 2000
    assert "😀" in json.loads(reply.headers["x-warnings"])[0]


def test_json_lines_carry_the_audio_and_end_with_the_reply(shared):
    reply = shared.client.post("/api/tts/stream", json={"text": "It is 5 km. Go."}, headers=NDJSON)
    start, *audio, done = map(json.loads, reply.iter_lines())
    assert start == {"type": "start", "voice": done["voice"], "sample_rate": 22_050}
    assert [(line["type"], line["sentence"], line["text"]) for line in audio] == [
        ("audio", 0, "It is 5 km."),
        ("audio", 1, "Go."),
    ]
    assert (done["type"], done["status"], len(done["sentences"])) == ("done", "success", 2)
    pcm = b"".join(base64.b64decode(line["pcm"]) for line in audio)
    assert shared.client.get(done["audio_url"]).content[44:] == pcm


def test_audio_comes_before_the_rest_is_made(stage):
    first = pcm16(stage.synthesizer.say("Here is one.").samples)
    with stage.client.stream(
        "POST", "/api/tts/stream", json={"text": "Here is one. Hold it.", "format": "pcm"}
    ) as reply:
        pieces, received = reply.iter_bytes(), b""
        while len(received) < len(first):
            received += next(pieces)
        assert received == first
        stage.release.set()
        assert b"".join(pieces) == pcm16(stage.synthesizer.say("Hold it.").samples)


@pytest.mark.parametrize("headers", [{}, NDJSON])
def test_a_failure_before_any_audio_has_a_status(stage, headers):
    reply = stage.client.post("/api/tts/stream", json={"text": "Fail now."}, headers=headers)
    assert "told to fail" in refusal(reply, 503, "unavailable")


def test_a_failure_midway_is_visible(stage, caplog):
    body = {"text": "All is well. Fail now."}
    with pytest.raises(httpx.RemoteProtocolError, match="incomplete"):
        stage.client.post("/api/tts/stream", json=body)
    lines = list(
        map(json.loads, stage.client.post("/api/tts/stream", json=body, headers=NDJSON).iter_lines())
    )
    assert [line["type"] for line in lines] == ["start", "audio", "error"]
    assert (lines[-1]["code"], lines[-1]["message"]) == ("unavailable", "The engine was told to fail.")
    assert not list(stage.app.state.recordings.folder.path.iterdir())
    assert "A stream ended early" in caplog.text
    assert "Traceback" not in caplog.text


@pytest.mark.parametrize("text", ["Hold it.", "Here is one. Hold it."])
@pytest.mark.parametrize("path", ["/api/tts", "/api/tts/stream", "/v1/audio/speech"])
def test_a_caller_that_leaves_ends_the_work(stage, path, text, caplog):
    with stage.send(path, {"text": text, "input": text}):
        wait_until(stage.holding.is_set)
    wait_until(lambda: stage.ended and not stage.server.server_state.tasks)
    assert (stage.ended[0].outcome, stage.under_way) == ("cancelled", 0)
    wait_until(lambda: not list(stage.app.state.recordings.folder.path.glob("*")))
    assert not re.search("WARNING|ERROR", caplog.text)


def test_a_full_queue_is_429_until_there_is_room(start):
    stage = start(queue_size=1)
    with stage.send("/api/tts", {"text": "Hold it."}) as held:
        wait_until(stage.holding.is_set)
        for path in ("/api/tts", "/api/tts/stream"):
            reply = stage.client.post(path, json={"text": "Me too."})
            refusal(reply, 429, "busy")
            assert int(reply.headers["retry-after"]) > 0
        stage.release.set()
        assert read_reply(held).status_code == 200
    assert stage.tts("Me too.")["duration"] > 0


def test_many_blocked_requests_keep_nobody_else_waiting(start):
    stage = start(queue_size=100)
    url = stage.tts("Known already.")["audio_url"]
    with ExitStack() as stack:
        for _ in range(60):  # the framework's own pool has 40 threads
            stack.enter_context(stage.send("/api/tts/stream", {"text": "Hold it."}))
        wait_until(lambda: stage.under_way == 60)
        assert stage.tts("Known already.")["cached"]
        for path in ("/health", "/ready", "/api/voices", "/metrics", url):
            assert stage.client.get(path).status_code == 200
    wait_until(lambda: stage.under_way == 0)


def test_a_reader_that_stalls_is_dropped_with_little_made_for_it(start):
    stage = start(stall_seconds=0.5)
    with stage.send("/api/tts/stream", {"text": LONG}):
        (summary,) = wait_until(lambda: stage.ended)
    assert summary.outcome == "cancelled"
    assert summary.audio_seconds < 100  # of over 500


def test_slow_speech_is_no_stall(start):
    stage = start(stall_seconds=0.5)
    with stage.send("/api/tts/stream", {"text": "Here is one. Hold it."}) as sock:
        wait_until(stage.holding.is_set)
        time.sleep(1.2)
        stage.release.set()
        assert read_reply(sock).status_code == 200
    assert stage.ended[0].outcome == "done"


@pytest.mark.parametrize(
    "opening",
    [
        b"",
        b"POST /api/tts HTTP/1.1\r\nX-Slow: ",
        b"POST /tts HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n",
    ],
    ids=["silent", "dripping headers", "dripping body"],
)
def test_a_sender_that_stalls_is_dropped(start, opening, caplog):
    stage = start(stall_seconds=0.3)
    with stage.connect() as sock:
        sock.sendall(opening)
        sock.settimeout(0.05)

        def dropped():
            with suppress(socket.timeout):
                try:
                    sock.sendall(b"a" if opening else b"")
                    return sock.recv(1) == b""
                except ConnectionError:
                    return True

        wait_until(dropped)
    wait_until(lambda: not stage.server.server_state.tasks)
    assert not re.search("WARNING|ERROR", caplog.text)


def test_connections_beyond_the_limit_are_told_so(start):
    stage = start(max_connections=2)
    connections = stage.server.server_state.connections
    with stage.connect(), stage.connect():
        wait_until(lambda: len(connections) == 2)
        reply = stage.client.post("/api/tts", json={"text": "Hello. " * 2000})
        assert "max_connections" in refusal(reply, 503, "too_many_connections")
        assert reply.headers["retry-after"]
    wait_until(lambda: not connections)
    assert stage.client.get("/health").status_code == 200


def test_a_connection_beyond_the_limit_gets_no_reply_before_its_request(start, monkeypatch):
    monkeypatch.setattr(connection, "LINGER_SECONDS", 0.05)
    stage = start(max_connections=1)
    with stage.connect():
        wait_until(lambda: stage.server.server_state.connections)
        with stage.connect() as silent:
            assert silent.recv(1) == b""
