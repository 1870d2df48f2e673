"""The WebSocket, through the `websockets` package's client."""

import base64
import json
import logging
import shutil
import socket
import time
from urllib.parse import quote

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from cosyvoice_lite.runtime.audio.encode import pcm16
from support.server import TIMEOUT, wait_until
from support.stage import refusal

FLUSH, CANCEL = {"flush": True}, {"cancel": True}


def dial(stage, **options):
    return connect(f"ws://127.0.0.1:{stage.port}/api/tts/ws", sock=stage.connect(), max_size=None, **options)


def send(client, *messages):
    for message in messages:
        client.send(json.dumps({"text": message} if isinstance(message, str) else message))


def until(client, *kinds):
    events = [json.loads(client.recv(TIMEOUT))]
    while events[-1]["type"] not in (*kinds, "error"):
        events.append(json.loads(client.recv(TIMEOUT)))
    return events


def audio(events):
    return b"".join(base64.b64decode(event["pcm"]) for event in events if event["type"] == "audio")


def said(stage, text, **options):
    return pcm16(stage.synthesizer.say(text, **options).samples)


def test_real_speech_comes_before_the_text_ends_and_stops_at_a_cancel(start, real_piper):
    stage = start(real_piper)
    with dial(stage) as client:
        send(client, {"speaker": real_piper.name}, *"The kettle has boiled. And ")
        begun, first = until(client, "audio")
        assert (begun["type"], first["text"].strip()) == ("start", "The kettle has boiled.")
        assert 0.3 < len(audio([first])) / 2 / begun["sample_rate"] < 3
        send(client, "".join(f"then came guest number {number}. " for number in range(300)))
        until(client, "audio")
        send(client, CANCEL)
        until(client, "cancelled")
        assert (stage.under_way, stage.ended[0].outcome) == (0, "cancelled")
        send(client, "Sorry, go on.", FLUSH)
        events = until(client, "done")
        sentences_begun = len(stage.spoken)
        with pytest.raises(TimeoutError):
            client.recv(0.3)
    assert {event["turn"] for event in events} == {1}
    assert audio(events) == said(stage, "Sorry, go on.")
    assert len(stage.spoken) == sentences_begun < 300


def test_a_long_first_sentence_starts_at_its_first_clause(shared):
    with dial(shared) as client:
        opening = "When you come home from work this evening,"
        for word in f"{opening} please remember to take the parcel that the postman left with our".split():
            send(client, f"{word} ")
        assert until(client, "audio")[-1]["text"].strip() == opening


def test_a_cancel_ends_the_step_under_way_and_the_turns_that_wait(stage):
    with dial(stage) as client:
        send(client, {}, "Hold it.", FLUSH, "Never said.", FLUSH, "Nor this")
        wait_until(stage.holding.is_set)
        send(client, CANCEL)
        assert until(client, "cancelled") == [{"type": "cancelled"}]
        send(client, {"cancel": True, "text": "Next.", "flush": True})
        cancelled, *events = until(client, "done")
        stage.holding.clear()
        assert not stage.holding.wait(0.2)  # the engine sets it at every step
    assert (cancelled["type"], audio(events)) == ("cancelled", said(stage, "Next."))
    assert [utterance.segment.text for utterance in stage.spoken] == ["Hold it.", "Next."]


def test_turns_are_spoken_in_order_as_the_ndjson_route_would(shared):
    with dial(shared) as client:
        send(
            client,
            {"speed": 2, "format": "flac", "speaker": "en_US-tiny-low"},
            "Hello the",
            "re. It is 5",
            FLUSH,
        )
        send(client, {"seed": 3, "voice": "male", "text": "And again", "flush": True})
        first, second = until(client, "done"), until(client, "done")
    body = {"text": "Hello there. It is 5", "speed": 2, "format": "flac"}
    reply = shared.client.post("/api/tts/stream", json=body, headers={"Accept": "application/x-ndjson"})
    *lines, done = (json.loads(line) | {"turn": 0} for line in reply.iter_lines())
    assert first[:-1] == lines
    assert first[-1].keys() == done.keys()
    assert shared.client.get(first[-1]["audio_url"]).content == shared.client.get(done["audio_url"]).content
    assert audio(second) == said(shared, "And again", speed=2, seed=3)
    assert {event["turn"] for event in second} == {1}


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ("Hello", "JSON object"),
        ("[" * 5000, "JSON object"),
        (b"\xff", "JSON object"),
        ('{"text": 5}', "text must be a string"),
        ('{"text": "\\ud800"}', "lone surrogate"),
        ('{"flush": "yes"}', "true or false"),
        ('{"flsuh": true}', "Did you mean flush"),
        ('{"speed": "quick", "text": "Lost."}', "speed must be a number"),
        ('{"speed": 9}', "from 0.25 to 4"),
        ('{"format": "ogg"}', "must be one of"),
        ('{"voice": "nobody"}', "Unknown voice"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_bad_message_is_refused_and_the_turn_goes_on(shared, frame, cause):
    with dial(shared) as client:
        send(client, "Good ")
        client.send(frame)
        (error,) = until(client)
        assert cause in error["message"] and "turn" not in error
        send(client, "day", FLUSH)
        assert audio(until(client, "done")) == said(shared, "Good day")


def test_bad_first_options_close_the_connection(shared):
    with dial(shared) as client:
        send(client, {"speaker": "nobody"})
        assert until(client)[0]["code"] == "not_found"
        with pytest.raises(ConnectionClosed, match="1008"):
            client.recv(TIMEOUT)


def test_a_failed_turn_takes_the_rest_of_its_text_with_it(start):
    stage = start(max_text=30)
    with dial(stage) as client:
        for turn, (text, code) in enumerate([("Fail now. So", "unavailable"), ("a " * 16, "too_large")]):
            send(client, text)
            error = until(client)[-1]
            assert (error["code"], error["turn"]) == (code, turn)
            send(client, " the rest.", FLUSH)
        send(client, FLUSH)
        assert "nothing to say" in until(client)[0]["message"]
        send(client, "Fine.", FLUSH)
        assert audio(until(client, "done")) == said(stage, "Fine.")


def test_hanging_up_stops_the_work_quietly(stage, caplog):
    for text in ("Hold it. And", "No end yet"):
        with dial(stage) as client:
            send(client, text)
            wait_until(lambda: stage.under_way == 1)
        wait_until(lambda: stage.under_way == 0)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def refused(stage, **options):
    with pytest.raises(InvalidStatus) as raised, dial(stage, **options):
        pass
    return raised.value.response.status_code, json.loads(raised.value.response.body)["code"]


def test_the_key_comes_in_a_header_or_from_a_browser_as_a_subprotocol(start):
    stage = start(api_key="sé/same")
    assert refused(stage) == refused(stage, subprotocols=["bearer", "guess"]) == (401, "unauthorized")
    with dial(stage, subprotocols=["bearer", quote("sé/same", safe="")]) as client:
        assert client.subprotocol == "bearer"
    stage = start(api_key="right")
    with dial(stage, additional_headers={"Authorization": "Bearer right"}) as client:
        send(client, "Hi.", FLUSH)
        assert until(client, "done")[-1]["status"] == "success"


@pytest.mark.slow
def test_a_browser_converses_with_the_key(start):
    from playwright.sync_api import sync_playwright

    stage = start(api_key="sé/same")
    converse = """key => new Promise(resolve => {
        const socket = new WebSocket(`ws://${location.host}/api/tts/ws`, ["bearer", encodeURIComponent(key)]);
        socket.onopen = () => socket.send(JSON.stringify({text: "Hi.", flush: true}));
        socket.onmessage = message => resolve(JSON.parse(message.data).type);
        socket.onclose = () => resolve("closed");
    })"""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(f"{stage.url}/health")
        assert [page.evaluate(converse, key) for key in ("sé/same", "guess")] == ["start", "closed"]


def test_only_our_own_and_listed_pages_connect(start):
    stage = start(cors_origins=("https://chat.example",))
    assert refused(stage, origin="https://other.example") == (403, "forbidden")
    for origin in (stage.url, "https://chat.example"):
        with dial(stage, origin=origin) as client:
            send(client, CANCEL)
            assert until(client, "cancelled") == [{"type": "cancelled"}]
    assert "Upgrade" in refusal(stage.client.get("/api/tts/ws"), 400, "bad_input")


def test_the_limits_on_connections_the_queue_and_a_message(start):
    stage = start(max_connections=2, queue_size=1, max_body_mb=0.001)
    with dial(stage) as one, dial(stage) as other:
        assert refused(stage) == (503, "too_many_connections")
        send(one, "Hold it.", FLUSH, "One too many.", FLUSH)
        wait_until(stage.holding.is_set)
        send(other, "Me too.", FLUSH)
        assert until(one)[0]["code"] == until(other)[0]["code"] == "busy"
        send(other, "a" * 1001)
        with pytest.raises(ConnectionClosed, match="1009"):
            other.recv(TIMEOUT)


def test_silence_ends_a_turn_but_not_a_conversation(start):
    stage = start(stall_seconds=0.5)
    with dial(stage) as mute, dial(stage) as client:
        send(client, "No flush follows")
        assert audio(until(client, "done")) == said(stage, "No flush follows")
        assert "stall_seconds" in until(mute)[0]["message"]
        time.sleep(0.8)
        send(client, "Still here.", FLUSH)
        assert until(client, "done")[-1]["turn"] == 1


def test_a_client_that_reads_nothing_is_dropped(start):
    stage = start(stall_seconds=0.5)
    with dial(stage, max_queue=1, close_timeout=0) as client:
        client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        send(client, {"text": 'Wait. <break time="5s"/>' * 200, "flush": True})
        (summary,) = wait_until(lambda: stage.ended)
        assert (summary.outcome, summary.audio_seconds < 100) == ("cancelled", True)
        wait_until(lambda: not stage.server.server_state.connections)
