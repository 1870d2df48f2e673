"""The official server's routes and its gRPC call answer alike."""

import re
from urllib.parse import quote, unquote

import numpy as np
import pytest
import soxr

from support.cloning import hum, wav
from support.official import CLIP, FORMS, KEY, ask, call, message, refusal


@pytest.mark.parametrize(
    ("mode", "voice"),
    [
        ("sft", "cosyvoice-300m-sft/中文女"),
        ("instruct", "cosyvoice-300m-instruct/中文女"),
        ("zero_shot", "cosyvoice-300m/clip"),
        ("cross_lingual", "cosyvoice-300m/clip"),
    ],
)
def test_each_mode_sounds_the_same_by_get_post_and_grpc(http, channel, mode, voice):
    reply = ask(http, mode)
    assert (reply.status_code, unquote(reply.headers["x-voice"])) == (200, voice)
    samples = np.frombuffer(reply.content, "<i2")
    assert len(samples) > 2205
    assert samples.std() > 30
    assert ask(http, mode, "POST").content == reply.content
    assert call(channel, message(mode)) == reply.content
    assert {voice["kind"] for voice in http.get("/api/voices").json()["voices"]} == {"preset"}


def test_any_voice_comes_at_the_rate_that_the_clients_assume(http, channel, piper):
    native = http.post("/api/tts/stream", json={"text": "Hello there.", "speaker": piper, "format": "pcm"})
    assert native.headers["x-sample-rate"] == "16000"
    expected = soxr.resample(np.frombuffer(native.content, "<i2").astype(np.float32), 16000, 22050)
    form = {"spk_id": piper, "tts_text": "Hello there."}
    for audio in (ask(http, "sft", **form).content, call(channel, message("sft", **form))):
        assert np.corrcoef(np.frombuffer(audio, "<i2"), expected)[0, 1] > 0.99


def test_another_clip_is_not_answered_from_the_cache(http):
    other = (hum(1.0, pitch=220) * 32768).astype("<i2")
    replies = [ask(http, "cross_lingual", prompt_wav=clip).raise_for_status() for clip in (CLIP, other)]
    assert replies[0].content != replies[1].content


@pytest.mark.parametrize(
    ("mode", "changes", "status", "code", "reason"),
    [
        ("sft", {"spk_id": "中文难"}, 404, "NOT_FOUND", "Did you mean 中文"),
        ("sft", {"tts_text": "…"}, 400, "INVALID_ARGUMENT", "nothing to say"),
        ("sft", {"tts_text": "a " * 10_001}, 413, "RESOURCE_EXHAUSTED", "20,000 characters"),
        (
            "instruct",
            {"spk_id": "cosyvoice-300m-sft/中文女"},
            400,
            "INVALID_ARGUMENT",
            "cosyvoice-300m-instruct",
        ),
        ("zero_shot", {"prompt_wav": CLIP * 0}, 400, "INVALID_ARGUMENT", "silent"),
        ("zero_shot", {"prompt_wav": np.tile(CLIP, 31)}, 400, "INVALID_ARGUMENT", "too long"),
        ("cross_lingual", {"prompt_wav": CLIP[:800]}, 400, "INVALID_ARGUMENT", "too short"),
        ("cross_lingual", {"prompt_wav": np.tile(CLIP, 70)}, 413, "RESOURCE_EXHAUSTED", "larger than"),
        ("cross_lingual", {"tts_text": "<|xx|>Hi"}, 400, "INVALID_ARGUMENT", "xx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_are_named(http, channel, mode, changes, status, code, reason):
    reply = ask(http, mode, **changes)
    assert reply.status_code == status
    assert reason in reply.json()["message"]
    assert re.match(f"{code}: .*{reason}", refusal(channel, message(mode, **changes)))


def test_malformed_requests(http, channel):
    assert ask(http, "sft", spk_id=None).json()["message"] == "spk_id is required."
    assert ask(http, "zero_shot", prompt_wav=None).json()["message"] == "prompt_wav is required."
    assert http.get("/inference_sft", params=FORMS["sft"]).status_code == 400  # or any page could link to it
    part = b'--b\r\nContent-Disposition: form-data; name="tts_text"\r\n\r\nHi\r\n'
    for kind, body in [
        ("", part),
        ("; boundary=b", b"junk"),
        ("; boundary=b", part),
        ("; boundary=b", part * 200),
    ]:
        headers = {"content-type": f"multipart/form-data{kind}"}
        assert http.post("/inference_zero_shot", content=body, headers=headers).status_code == 400
    assert refusal(channel, b"").startswith("INVALID_ARGUMENT: The request must set one of sft_request")
    for request in (b"\xff\xff", message("sft", tts_text=b"\xed\xa0\x80")):
        assert refusal(channel, request).startswith(
            "INVALID_ARGUMENT: The message is not a cosyvoice.Request"
        )
    assert "odd number" in refusal(channel, message("cross_lingual", prompt_wav=b"abc"))


def test_forms_are_utf_8_or_refused(http):
    def post(body):
        headers = {"content-type": "application/x-www-form-urlencoded"}
        return http.post("/inference_sft", content=body, headers=headers)

    expected = ask(http, "sft").content
    assert post("spk_id=中文女&tts_text=Hi".encode()).content == expected  # as `curl -d` sends it
    fields = {"spk_id": (None, "中文女".encode("utf-8-sig")), "tts_text": (None, "Hi")}
    assert http.post("/inference_sft", files=fields).content == expected
    in_gbk = "你好".encode("gbk")
    for reply in (
        post(b"spk_id=female&tts_text=" + in_gbk),
        post(b"spk_id=female&tts_text=" + quote(in_gbk).encode()),
        http.post("/inference_sft", files=fields | {"tts_text": (None, in_gbk)}),
        http.post("/api/voices", files={"name": (None, in_gbk), "clip": wav(CLIP)}),
    ):
        assert reply.status_code == 400
        assert "is not valid UTF-8" in reply.json()["message"]


def test_the_key_guards_every_way_in(http, channel):
    for metadata in (
        [],
        [("authorization", "Bearer wrong")],
        [("x-api-key", KEY[:-1])],
        [("key-bin", b"\xff")],
    ):
        assert refusal(channel, message("sft"), metadata).startswith("UNAUTHENTICATED")
    assert call(channel, message("sft"), [("x-api-key", KEY)])
    del http.headers["authorization"]
    replies = [ask(http, mode, method) for mode in FORMS for method in ("GET", "POST")]
    replies += [http.post("/api/voices"), http.post("/api/voices/mix"), http.delete("/api/voices/Ada")]
    assert {reply.status_code for reply in replies} == {401}
