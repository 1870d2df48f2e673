"""Whatever a caller gets wrong is a 4xx in our shape that names the cause."""

import json

import pytest

from support.stage import read_reply, refusal

JSON = {"Content-Type": "application/json"}
MISTAKES = [
    (b'{"text": "Hi"', 400, "not valid JSON"),
    (b"", 400, "must be a JSON object"),
    (b'["Hi"]', 400, "must be a JSON object"),
    (b"null", 400, "must be a JSON object"),
    (b"{}", 400, "text is required"),
    ('{"text": "你好"}'.encode("gbk"), 400, "not valid UTF-8"),
    (b"[" * 100_000, 400, "nested too deeply"),
    (b'{"text": "Hi", "seed": ' + b"9" * 5000 + b"}", 400, "digits"),
    (b'{"text": "Hi", "speed": NaN}', 400, "speed must be a number from 0.25 to 4"),
    (b'{"text": "Hi", "speed": -Infinity}', 400, "speed must be a number from 0.25 to 4"),
    (b'{"text": "Hi", "speed": 1e999}', 400, "speed must be a number from 0.25 to 4"),
    (b'{"text": "Hi", "seed": NaN}', 400, "seed must be a whole number from 0"),
    ({"text": "Hi", "speed": 10**400}, 400, "speed"),
    ({"text": "Hi \ud800"}, 400, "text has a lone surrogate"),
    ({"text": "Hi", "speaker": "\udfff"}, 400, "lone surrogate"),
    ({"text": "Hi", "format": "\udfff"}, 400, "format"),
    ({"text": "Hi", "\udfff": 1}, 400, "lone surrogate"),
    ({"text": 5}, 400, "text must be a string, not 5"),
    ({"text": " 🙂 "}, 400, "nothing to say"),
    ({"text": "a " * 10_001}, 413, "more than 20,000 characters"),
    ({"text": "Hi", "speed": True}, 400, "to 4, not True"),
    ({"text": "Hi", "speed": "quick"}, 400, "to 4, not 'quick'"),
    ({"text": "Hi", "seed": -1}, 400, "seed must be a whole number"),
    ({"text": "Hi", "speaker": "en_US-tiny-lo"}, 404, "Did you mean en_US-tiny-low"),
    ({"text": "Hi", "speaker": "../../etc/passwd"}, 404, "Unknown voice"),
    ({"text": "Hi", "speaker": "female", "voice": "male"}, 400, "Send one"),
    ({"text": "Hi", "language": "klingon"}, 400, "klingon"),
    ({"text": "Hi", "quality": "x" * 100_000}, 400, "quality must be best or fast"),
    ({"text": "Hi", "format": "mp4"}, 400, "Did you mean mp3"),
    ({"text": "Hi", "format": "opus", "sample_rate": 22_050}, 400, "for opus"),
    ({"text": "Hi", "sample_rate": 0}, 400, "sample rate"),
    ({"text": "Hi", "instruct": "sadly"}, 400, "cosyvoice-300m-instruct"),
    ({"text": "안녕하세요"}, 400, "models add cosyvoice-300m-sft"),
]


@pytest.mark.parametrize("path", ["/api/tts", "/api/tts/stream"])
@pytest.mark.parametrize(("body", "status", "cause"), MISTAKES, ids=[cause for *_, cause in MISTAKES])
def test_a_mistake_is_named(shared, path, body, status, cause):
    reply = shared.client.post(
        path, content=body if isinstance(body, bytes) else json.dumps(body), headers=JSON
    )
    message = refusal(reply, status, reply.json()["code"])
    assert cause in message
    assert len(message) < 2100
    assert shared.under_way == 0


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b'{"text": "Hi."}', {}),
        (b'{"text": "Hi."}', {"Content-Type": "application/x-www-form-urlencoded"}),
        (b'{"text": "Hi."}', {"Content-Type": "Application/JSON; charset=UTF-8"}),
        ('{"text": "Hi."}'.encode("utf-8-sig"), JSON),
        ('{"text": "Hi."}'.encode("utf-16"), JSON),
        (b'{"text": "Hi.", "speaker": null, "speed": null, "language": "", "format": ""}', JSON),
        (b'{"text": "Hi.", "speed": "1.0", "seed": 0.0, "language": "EN"}', JSON),
    ],
)
def test_json_is_taken_as_people_send_it(shared, body, headers):
    reply = shared.client.post("/api/tts", content=body, headers=headers).json()
    assert (reply["duration"], reply["warnings"]) == (shared.tts("Hi.")["duration"], [])


def test_an_unknown_field_is_a_warning(shared):
    (warning,) = shared.tts("Hi.", sampel_rate=8000)["warnings"]
    assert warning.startswith("The field 'sampel_rate' was ignored. Did you mean sample_rate")


def test_unknown_routes_and_methods(shared):
    refusal(shared.client.get("/api/nothing"), 404, "not_found")
    reply = shared.client.get("/api/tts")
    refusal(reply, 405, "method_not_allowed")
    assert reply.headers["allow"] == "POST"


@pytest.mark.parametrize(
    "data",
    [
        b"\x16\x03\x01 this is no HTTP\r\n\r\n",
        b"GET /health HTTP/1.1\r\nHost: localhost\r\nX-Long: " + b"x" * 1_000_000,
        b"POST /api/tts HTTP/1.1\r\nHost: localhost\r\nContent-Length: -1\r\n\r\n",
        b"POST /api/tts HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    ],
    ids=["not HTTP", "endless header", "negative length", "broken chunk"],
)
def test_broken_http(shared, data):
    with shared.connect() as sock:
        sock.sendall(data)
        assert "not valid HTTP" in refusal(read_reply(sock), 400, "bad_input")


def test_a_bug_of_ours_is_logged_and_not_shown(stage, monkeypatch, caplog):
    monkeypatch.setattr(stage.synthesizer, "voices", lambda: {}["secret"])
    assert "secret" not in refusal(stage.client.get("/api/voices"), 500, "failed")
    assert "KeyError: 'secret'" in caplog.text
