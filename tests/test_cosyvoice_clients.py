"""The official server's routes and gRPC call, and the voices routes, on the tiny stand-in."""

import asyncio
import re
import socket
import threading
from contextlib import closing
from dataclasses import asdict
from urllib.parse import quote, unquote

import grpc
import httpx
import numpy as np
import pytest
import soxr
from starlette.testclient import TestClient

from cosyvoice_lite.app import grpc_server
from cosyvoice_lite.app.http.application import create_app
from cosyvoice_lite.app.installer import Installer
from cosyvoice_lite.app.official_requests import with_speaker
from cosyvoice_lite.export.install import add_model
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.cloning import features
from cosyvoice_lite.runtime.engines.cosyvoice import engine
from cosyvoice_lite.runtime.engines.cosyvoice.tokenizer import encode
from cosyvoice_lite.runtime.errors import Unavailable
from cosyvoice_lite.runtime.settings import Settings
from support.cloning import as_variant, hum, install_graphs, speaker_of, tokens_of, wav
from support.server import PATIENCE, free_port, running_server, wait_until
from support.standin import normal
from support.tiny_piper import write_voice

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
    return audio_in(list(channel.unary_stream(METHOD)(request, metadata=metadata, timeout=PATIENCE)))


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


@pytest.fixture(scope="module")
def models(models_with, tiny_cosyvoice, tmp_path_factory):
    models = models_with(tiny_cosyvoice)
    as_variant(tiny_cosyvoice, models / "cosyvoice-300m", "base")
    as_variant(tiny_cosyvoice, models / "cosyvoice-300m-instruct", "instruct")
    install_graphs(models)
    write_voice(source := tmp_path_factory.mktemp("piper"), sample_rate=16000)
    add_model("en_US-tiny-low", Settings(models=models, offline=True), source=source)
    return models


@pytest.fixture(scope="module")
def server(models, tmp_path_factory):
    port = free_port()
    flags = ("--grpc", port, "--api-key", KEY, "--steps", 1, "--max-upload-mb", 2)
    with running_server(models, tmp_path_factory.mktemp("data"), *flags) as server:
        server.grpc = port
        yield server
        assert "Traceback" not in server.log()


@pytest.fixture
def http(server):
    with httpx.Client(base_url=server.url, headers=WITH_KEY, timeout=PATIENCE, trust_env=False) as client:
        yield client


@pytest.fixture
def channel(server):
    with open_channel(server.grpc) as channel:
        yield channel


@pytest.fixture
def piper(http):
    return next(
        voice["id"] for voice in http.get("/api/voices").json()["voices"] if voice["engine"] == "piper"
    )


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


def test_a_grpc_client_that_leaves_cancels_its_work(server, channel):
    def cancelled():
        return server.log().count("cancelled voice='cosyvoice-300m-sft/英文男'")

    text = " ".join(["Go.", *(f"Go {number}." for number in range(500))])
    responses = channel.unary_stream(METHOD)(
        message("sft", spk_id="英文男", tts_text=text), metadata=WITH_KEY
    )
    assert audio_in([next(responses)])
    assert not cancelled()
    responses.cancel()
    wait_until(cancelled, "the stream to end")


def test_a_voice_is_cloned_mixed_used_and_removed(http):
    def speak(voice, **fields):
        return http.post("/api/tts", json={"text": "Hi", "speaker": voice, **fields})

    large = wav(np.tile(hum(1.0, 96000)[:, None], 4), 96000, "FLOAT")  # too large for the parser's memory
    form = {"name": "奶奶 #1", "transcript": "你好。", "gender": "female"}
    cloned = http.post("/api/voices", data=form, files={"clip": large}).json()
    listed = {voice["id"]: voice for voice in http.get("/api/voices").json()["voices"]}
    assert listed["cosyvoice-300m/奶奶 #1"].items() <= cloned.items()
    assert (cloned["kind"], cloned["language"], cloned["gender"]) == ("clone", "zh", "female")
    assert "clip is short" in cloned["warnings"][0]
    assert speak("奶奶 #1").json()["voice"] == cloned["id"]
    weights = {"cosyvoice-300m-instruct/英文女": 2, "奶奶 #1": 1}
    mixed = http.post("/api/voices/mix", json={"name": "mix", "voices": weights}).json()
    assert (mixed["kind"], mixed["instruct"]) == ("mix", True)
    assert speak("mix", instruct="Calm.").json()["voice"] == "cosyvoice-300m-instruct/mix"
    for name in (cloned["id"], "mix"):
        assert http.delete(f"/api/voices/{quote(name, safe='')}").status_code == 200
        assert http.delete(f"/api/voices/{quote(name, safe='')}").status_code == 404
        assert speak(name).status_code == 404


def test_the_voices_routes_name_mistakes(http):
    def clone(name, clip):
        return http.post("/api/voices", data={"name": name}, files={"clip": clip})

    def mix(voices):
        return http.post("/api/voices/mix", content=f'{{"name": "Duet", "voices": {voices}}}')

    for reply, reason in [
        (clone("../Ada", wav(CLIP)), "full stop"),
        (clone("female_en", wav(CLIP)), "is a role"),
        (clone("Ada", b"not audio"), "not audio"),
        (http.post("/api/voices", data={"name": "Ada", "clip": "clip.wav"}), "clip"),
        (mix('{"a": NaN, "b": 1}'), "0 or more"),
        (mix('{"a": "much", "b": 1}'), "number"),
        (mix('{"a": true, "b": 1}'), "number"),
        (mix('{"中文女": 1, "中文男": 1}'), "More than one voice"),
        (http.delete("/api/voices/中文女"), "Only saved voices"),
    ]:
        assert reply.status_code == 400
        assert reason in reply.json()["message"]


@pytest.fixture
def local(models, tmp_path):
    """A Synthesizer in this process, where a test can watch the engine."""
    settings = {"grpc": free_port(), "steps": 1, "cache_memory_mb": 0, "cache_disk_mb": 0, "offline": True}
    with Synthesizer(models=models, data=tmp_path, **settings) as synthesizer:
        yield synthesizer


def over_grpc(synthesizer, client):
    async def run():
        async with grpc_server.serving(synthesizer):
            with open_channel(synthesizer.settings.grpc, ("grpc.http2.bdp_probe", 0)) as channel:
                return await asyncio.to_thread(client, channel)

    return asyncio.run(run())


def expected_inputs(mode):
    """The model's table of modes. What a mode leaves out is absent."""
    samples = CLIP / np.float32(32768)
    preset, speaker = normal("中文女", (1, 192), 0)[0], speaker_of(features.kaldi_filterbank(samples))
    speech = tokens_of(features.whisper_log_mel(samples))
    mel = features.prompt_mel(soxr.resample(samples, 16000, 22050))
    cloned = {
        "llm_speaker": speaker,
        "flow_speaker": speaker,
        "flow_prompt_tokens": speech,
        "prompt_mel": mel,
    }
    return {"text_tokens": encode("Hi")} | {
        "sft": {"llm_speaker": preset, "flow_speaker": preset},
        "instruct": {"prompt_text_tokens": encode("Calm.<endofprompt>"), "flow_speaker": preset},
        "zero_shot": cloned | {"prompt_text_tokens": encode("I have two."), "llm_prompt_tokens": speech},
        "cross_lingual": cloned | {"text_tokens": [50358, *encode("好")]},  # <|yue|>
    }[mode]


@pytest.mark.parametrize(
    ("mode", "changes", "variant"),
    [
        ("sft", {}, "sft"),
        ("instruct", {}, "instruct"),
        ("instruct", {"instruct_text": "Calm.<endofprompt>"}, "instruct"),
        ("zero_shot", {}, "base"),
        ("cross_lingual", {}, "base"),
    ],
)
def test_each_mode_hands_the_model_exactly_its_inputs(local, monkeypatch, mode, changes, variant):
    handed = []

    def build_prompt(utterance, real=engine.build_prompt):
        handed.append((utterance.voice.model.variant, prompt := real(utterance)))
        return prompt

    monkeypatch.setattr(engine, "build_prompt", build_prompt)
    with closing(Installer(local.settings)) as installer:
        assert ask(TestClient(create_app(local, installer)), mode, **changes).status_code == 200
    assert over_grpc(local, lambda channel: call(channel, message(mode, **changes)))
    assert [checkpoint for checkpoint, _ in handed] == [variant, variant]
    expected = expected_inputs(mode)
    for _, prompt in handed:
        inputs = {name: array for name, array in asdict(prompt).items() if len(array)}
        assert inputs.keys() == expected.keys()
        for name, array in inputs.items():
            np.testing.assert_allclose(array, expected[name], atol=1e-3, err_msg=name)


def test_the_tag_for_japanese_is_the_official_one(local):
    request = with_speaker(local, " <|jp|>今日", "日语男")
    assert (request.text, request.language) == ("今日", "ja")


def test_grpc_drops_a_client_that_stalls(models, tmp_path):
    def client(channel):
        def nothing():
            finished.wait(PATIENCE)
            yield from ()

        mute = channel.stream_stream(METHOD)(nothing(), timeout=PATIENCE)
        assert "nothing for 0.3 seconds" in mute.details()
        text = " ".join(f"This is sentence {number}." for number in range(700))
        deaf = channel.unary_stream(METHOD)(message("sft", spk_id=piper, tts_text=text), timeout=PATIENCE)
        wait_until(lambda: ended, "the stream to end")
        with pytest.raises(grpc.RpcError, match="read nothing"):  # what came must not pass for the whole
            list(deaf)

    finished, ended = threading.Event(), []
    with Synthesizer(models=models, data=tmp_path, grpc=free_port(), stall_seconds=0.3) as synthesizer:
        piper = next(voice.id for voice in synthesizer.voices() if voice.model.engine == "piper")
        synthesizer.listeners.append(ended.append)
        try:
            over_grpc(synthesizer, client)
        finally:
            finished.set()
        assert (ended[0].outcome, synthesizer.scheduler.requests) == ("cancelled", 0)


def test_a_grpc_port_in_use_is_named(local):
    with socket.create_server(("127.0.0.1", local.settings.grpc)), pytest.raises(Unavailable, match="--grpc"):
        over_grpc(local, None)
