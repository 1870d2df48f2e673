"""The requests of the programs that docs/recipes.md names, as their sources make them."""

import io
import json
import shutil
import wave

import av
import numpy as np
import pytest
import soundfile
from openai import OpenAI

from support import cloning
from support.server import running_server

PIPER = "en_US-tiny-low"
TEXT = "Tea & cake, 50% + more?"
BROWSER = {"User-Agent": "Mozilla/5.0", "Accept-Language": "en"}


def seconds(reply):
    assert reply.status_code == 200, reply.text
    with av.open(io.BytesIO(reply.content)) as audio:
        return sum(frame.samples / frame.sample_rate for frame in audio.decode(audio=0))


@pytest.mark.parametrize("path", ["/api/tts/file", "/api/tts/stream"])
def test_every_way_to_send_a_text_gives_the_same_audio(shared, path):
    client, fields = shared.client, {"text": TEXT, "speed": "1.5"}
    plain = {"params": {"speed": 1.5}, "headers": {"Content-Type": "text/plain; charset=utf-16"}}
    replies = [
        client.post(path, json=fields),
        client.post(
            path, content=json.dumps(fields), headers={"Content-Type": "application/x-www-form-urlencoded"}
        ),
        client.get(path, params=fields),
        client.post(path, data=fields),
        client.post(path, files={name: (None, value) for name, value in fields.items()}),
        client.post(path, content=TEXT.encode("utf-16"), **plain),
        client.post(path, params={"speed": 1.5}, json={"text": TEXT}),
    ]
    assert seconds(replies[0]) > 0 and len({reply.content for reply in replies}) == 1
    assert client.get(path).json()["reason"] == "required"
    assert client.get(path + "?text=%C4%E3").json()["reason"] == "field_not_utf8"


@pytest.mark.parametrize("text", ["……", "😊", "* * *", ""])
def test_an_app_gets_silence_for_no_words_and_a_program_is_told(shared, text):
    assert seconds(shared.client.post("/api/tts/file", data={"text": text, "voice": PIPER})) == pytest.approx(
        0.25, abs=0.01
    )
    assert seconds(shared.client.get("/api/tts/stream", params={"text": text})) == pytest.approx(
        0.25, abs=0.01
    )
    assert shared.client.post("/api/tts/file", json={"text": text}).status_code == 400


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (BROWSER | {"Sec-Fetch-Site": "cross-site"}, 403),
        (BROWSER | {"Referer": "http://other.test/"}, 403),
        (BROWSER, 403),  # an <audio> with no referrer, over plain HTTP
        (BROWSER | {"Sec-Fetch-Site": "none"}, 200),
        ({"User-Agent": "Mozilla/5.0"}, 200),  # Legado
    ],
)
def test_another_sites_page_cannot_get_speech(shared, headers, status):
    assert shared.client.get("/api/tts/stream?text=Hi", headers=headers).status_code == status


def test_neither_the_text_nor_the_key_of_a_query_is_logged(models_with, tiny_piper, tmp_path):
    with running_server(models_with(tiny_piper), tmp_path, "--api-key", "sesame") as server:
        for query in ("text=Rhubarb&key=sesame", "text=Rhubarb&speed=Rhubarb"):
            for headers in ({}, {"X-API-Key": "sesame"}):
                server.client.get(f"/api/tts/file?{query}", headers=headers)
        assert (
            "done voice=" in server.log() and "Rhubarb" not in server.log() and "sesame" not in server.log()
        )


def test_xiaozhis_three_providers(shared):
    client = shared.client
    as_openai = {"model": "tts-1", "input": "Hi.", "voice": "onyx", "response_format": "wav", "speed": 1.0}
    length = seconds(
        client.post("/v1/audio/speech", json=as_openai, headers={"Authorization": "Bearer none"})
    )
    custom = {
        "input": "Hi.",
        "response_format": "mp3",
        "download_format": "mp3",
        "voice": PIPER,
        "lang_code": "a",
    }
    custom |= {"return_download_link": True, "speed": 1, "stream": False}
    assert seconds(client.post("/v1/audio/speech", json=custom)) == pytest.approx(length, abs=0.01)
    url = f"/api/tts/stream?voice={PIPER}&format=pcm&sample_rate=24000"
    streamed = client.post(url, json={"text": "Hi.", "character": "jay_klee"})
    assert len(streamed.content) / 2 / 24_000 == pytest.approx(length, abs=0.01)


def test_sillytavern_from_its_own_origin(start):
    origin = {"Origin": "http://127.0.0.1:8000", "Sec-Fetch-Site": "same-site"}
    client = start(cors_origins=[origin["Origin"]]).client
    [voice] = client.get("/speakers", headers=origin).json()
    preflight = client.options(
        "/",
        headers=origin
        | {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"},
    )
    reply = client.post(
        "/", json={"text": "Hi.", "speaker": voice["voice_id"], "streaming": 1}, headers=origin
    )
    assert (preflight.status_code, reply.headers["content-type"]) == (200, "audio/wav") and seconds(reply) > 0
    assert voice["name"] and reply.headers["access-control-allow-origin"] == origin["Origin"]


@pytest.mark.parametrize(
    "more",
    [{"model": ""}, {"model": "tts-1", "speed": 1.2, "instructions": ""}],
    ids=["astrbot", "pyvideotrans"],
)
def test_apps_on_openais_client(shared, more):
    speech = OpenAI(base_url=f"{shared.url}/v1", api_key="none").audio.speech
    with speech.with_streaming_response.create(
        voice=PIPER, input="Hi.", response_format="wav", **more
    ) as reply:
        with wave.open(io.BytesIO(reply.read())) as sound:
            assert len(sound.readframes(10**6)) > 1000
        assert len(reply.request_id) == 32


def test_what_voice_agents_send(shared):
    def said(**fields):
        reply = shared.client.post(
            "/v1/audio/speech", json={"input": "Hi.", "response_format": "wav", "stream": False} | fields
        )
        assert reply.status_code == 200, reply.text
        with wave.open(io.BytesIO(reply.content)) as sound:
            assert 44 + 2 * sound.getnframes() == len(reply.content)
        return soundfile.read(io.BytesIO(reply.content))

    assert not said(input="😊")[0].any() and not said(input="...", voice="alloy")[0].any()
    assert said(sample_rate=8000)[1] == 8000
    np.testing.assert_allclose(said(volume_multiplier=0.5)[0], said()[0] / 2, atol=1e-4)
    for language in ({"language": "zh"}, {"lang_code": "z"}):
        reply = shared.client.post("/v1/audio/speech", json={"input": "42", **language})
        assert "speaks zh" in reply.json()["error"]["message"]


def test_instructions_move_no_request_from_a_live_voice_to_a_slow_one(
    start, models_with, tiny_piper, tiny_cosyvoice
):
    models = models_with(tiny_piper)
    cloning.as_variant(tiny_cosyvoice, models / "instruct", "instruct")
    client = start(models=models, live_models=[PIPER], quality="fast").client
    body = {"input": "Hi.", "voice": "alloy", "instructions": "Calm.", "speed": 4}
    reply = client.post("/v1/audio/speech", json=body)
    assert PIPER in reply.headers["x-voice"] and "ignored" in reply.headers["x-warnings"]
    assert "instruct" in client.post("/v1/audio/speech", json=body | {"model": "instruct"}).headers["x-voice"]


def test_a_saved_voice_travels_as_a_file(start, tiny_cosyvoice, tmp_path):
    client = start(tiny_cosyvoice, quality="fast").client
    client.post(
        "/api/voices/mix", json={"name": "二人", "voices": {"中文女": 1, "英文女": 1}}
    ).raise_for_status()
    file = client.get("/api/voices/二人/file").content

    def upload(content=file, **fields):
        return client.post("/api/voices/upload", files={"file": ("二人.npz", content)}, data=fields)

    def changed(change):
        arrays = {
            name: array if name == "about" else change(array)
            for name, array in np.load(io.BytesIO(file)).items()
        }
        np.savez_compressed(other := io.BytesIO(), **arrays)
        return other.getvalue()

    assert (upload().status_code, upload(name="Copy").json()["kind"]) == (409, "mix")
    assert client.get("/api/voices/Copy/file").content == file
    for bad in (b"Hi", changed(lambda array: array[..., :3]), changed(lambda _: np.zeros(10**7, np.float32))):
        assert upload(bad, name="Bad").json()["reason"] == "not_a_voice_file"
    assert upload(name="../up").status_code == 400 and client.get("/api/voices/Bad/file").status_code == 404
    shutil.rmtree(tmp_path / "data" / "voices")
    assert upload().json()["name"] == "二人"
