"""OpenAI's speech API, through the `openai` package."""

import base64
import io
import json

import numpy as np
import openai
import pytest
import soundfile

from cosyvoice_lite.app.http.openai_voices import GENDERS
from cosyvoice_lite.runtime.audio.encode import FORMATS, pcm16
from cosyvoice_lite.runtime.audio.resample import resample
from cosyvoice_lite.runtime.model import MANIFEST
from support.ffmpeg import decode
from support.server import wait_until
from support.stage import RAW, staged

TEXT = "Hello there. How are you?"


def client_of(stage, key="any"):
    return openai.OpenAI(base_url=f"{stage.url}/v1", api_key=key, max_retries=0, http_client=stage.client)


def create(stage, **fields):
    speech = client_of(stage).audio.speech
    return speech.create(**{"model": "tts-1", "voice": "alloy", "input": TEXT} | fields).response


def events(stage, text=TEXT, **fields):
    speech = client_of(stage).audio.speech.with_streaming_response
    with speech.create(
        model="gpt-4o-mini-tts", voice="nova", input=text, stream_format="sse", **fields
    ) as reply:
        assert reply.headers["content-type"] == "text/event-stream"
        return [json.loads(line.removeprefix("data: ")) for line in reply.iter_lines() if line]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, tiny_piper, tiny_cosyvoice, models_with):
    """Piper, CosyVoice, and a copy of CosyVoice that is marked as the Instruct checkpoint."""
    models = models_with(tiny_piper, tiny_cosyvoice)
    copy = (models_with(tiny_cosyvoice) / tiny_cosyvoice.name).rename(models / "cosyvoice-300m-instruct")
    manifest = json.loads((copy / MANIFEST).read_bytes())
    manifest["config"]["variant"] = "instruct"
    (copy / MANIFEST).write_text(json.dumps(manifest))
    with staged(models, tmp_path_factory.mktemp("data"), steps=1, live_models=(tiny_piper.name,)) as stage:
        yield stage


def test_the_default_is_mp3(shared):
    reply = create(shared)
    assert reply.headers["content-type"] == "audio/mpeg"
    assert soundfile.info(io.BytesIO(reply.content)).format == "MP3"


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_decodes(shared, format):
    wanted = shared.synthesizer.say(TEXT)
    rate = 8000 if format in ("ulaw", "alaw") else 24_000
    samples = decode(create(shared, response_format=format).content, rate, raw=RAW.get(format))
    assert len(samples) / rate == pytest.approx(wanted.duration, abs=0.2)
    assert samples.std() == pytest.approx(wanted.samples.std(), rel=0.2)


def test_pcm_is_at_24_khz(shared):
    wanted = resample(shared.synthesizer.say(TEXT).samples, 22_050, 24_000)
    samples = np.frombuffer(create(shared, response_format="pcm").content, "<i2") / 32767
    np.testing.assert_allclose(samples, wanted, atol=1e-3)


def test_flac_states_its_length(shared):
    samples, _ = soundfile.read(io.BytesIO(create(shared, response_format="flac").content), dtype="int16")
    assert samples.tobytes() == pcm16(shared.synthesizer.say(TEXT).samples)


def test_our_names_are_the_packages():
    from typing import get_args

    from openai.types.audio.speech_create_params import Voice

    assert set(GENDERS) == set(get_args(get_args(Voice)[1]))


@pytest.mark.parametrize(
    "voice", [*GENDERS, "Alloy", {"id": "onyx"}, {"id": "en_US-tiny-low"}, "male_en"], ids=str
)
def test_every_name_speaks_with_one_voice_installed(shared, voice):
    reply = create(shared, voice=voice, model="anything at all", input="Hi.", response_format="wav")
    assert reply.content[44:] == pcm16(shared.synthesizer.say("Hi.").samples)


@pytest.mark.parametrize(
    ("model", "voice", "text", "chosen"),
    [
        ("tts-1", "onyx", "好", "cosyvoice-300m-sft/中文男"),
        ("tts-1-hd", "nova", "好", "cosyvoice-300m-sft/中文女"),
        ("cosyvoice-300m-instruct", "echo", "Hi", "cosyvoice-300m-instruct/英文男"),
        ("cosyvoice-300m-sft", "中文男", "好", "cosyvoice-300m-sft/中文男"),
        ("en_US-tiny-low", "nova", "Hi", "en_US-tiny-low/en_US-tiny-low"),
    ],
)
def test_names_map_by_gender_language_and_model(mixed, model, voice, text, chosen):
    create(mixed, model=model, voice=voice, input=text, speed=4)
    assert mixed.ended[-1].voice == chosen


def test_instructions_reach_only_voices_that_follow_them(mixed):
    reply = create(mixed, input="好", instructions="Calm.", speed=4)
    assert (mixed.spoken[-1].options.instruct, mixed.spoken[-1].voice.model.variant) == ("Calm.", "instruct")
    assert "x-warnings" not in reply.headers
    reply = create(mixed, voice="en_US-tiny-low", instructions="Calm. " * 600)
    assert "instructions were ignored" in json.loads(reply.headers["x-warnings"])[0]


@pytest.mark.parametrize("speed", [0.25, 4])
def test_speed(shared, speed):
    reply = create(shared, speed=speed, response_format="wav")
    assert reply.content[44:] == pcm16(shared.synthesizer.say(TEXT, speed=speed).samples)


@pytest.mark.parametrize("format", ["pcm", "mp3"])
def test_events_carry_the_same_audio_and_end_with_usage(shared, format):
    *deltas, done = events(shared, response_format=format)
    assert len(deltas) > 1
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    audio = b"".join(base64.b64decode(delta["audio"]) for delta in deltas)
    assert audio == create(shared, response_format=format).content
    tokens = pytest.approx(50 * shared.synthesizer.say(TEXT).duration, abs=1)
    total = len(TEXT) + done["usage"]["output_tokens"]
    usage = {"input_tokens": len(TEXT), "output_tokens": tokens, "total_tokens": total}
    assert done == {"type": "speech.audio.done", "usage": usage}


def test_a_failure_midway_is_an_error_event(shared):
    *deltas, last = events(shared, "All is well. Fail now.", response_format="pcm")
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    assert (last["type"], last["error"]["message"]) == ("error", "The engine was told to fail.")


@pytest.mark.parametrize(
    ("fields", "status", "param", "cause"),
    [
        ({"speed": 4.1}, 400, "speed", "from 0.25 to 4"),
        ({"input": ""}, 400, "input", "nothing to say"),
        ({"input": None}, 400, "input", "required"),
        ({"input": "a " * 10_001}, 413, "input", "20,000"),
        ({"response_format": "ogg"}, 400, "response_format", "must be one of"),
        ({"stream_format": "ws"}, 400, "stream_format", "audio or sse"),
        ({"voice": "aloy"}, 404, "voice", "Did you mean alloy"),
        ({"voice": "no/such", "instructions": "Calm."}, 404, "voice", "Unknown voice"),
        ({"voice": {"name": "alloy"}}, 400, "voice", '{"id": NAME}'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_have_openais_shape(shared, fields, status, param, cause):
    with pytest.raises(openai.APIStatusError) as raised:
        create(shared, **fields)
    error = raised.value
    assert (error.status_code, error.type, error.param) == (status, "invalid_request_error", param)
    assert cause in error.body["message"]
    assert set(error.body) == {"message", "type", "param", "code"}


def test_the_key_and_a_full_queue(start):
    stage = start(api_key="right")
    with pytest.raises(openai.AuthenticationError, match="key is wrong"):
        client_of(stage, "wrong").models.list()
    assert client_of(stage, "right").audio.speech.create(model="tts-1", voice="ash", input="Hi.").content
    stage = start(queue_size=1)
    with stage.send("/api/tts", {"text": "Hold it."}):
        wait_until(stage.holding.is_set)
        with pytest.raises(openai.RateLimitError):
            create(stage)


def test_the_lists(mixed):
    names = [model.id for model in client_of(mixed).models.list()]
    assert {"tts-1", "tts-1-hd", "cosyvoice-300m-sft", "en_US-tiny-low"} <= set(names)
    assert client_of(mixed).models.retrieve("tts-1").id == "tts-1"
    assert [model["id"] for model in mixed.client.get("/v1/audio/models").json()["models"]] == names
    voices = mixed.client.get("/v1/audio/voices").json()["voices"]
    assert {"id": "cosyvoice-300m-sft/中文女", "name": "中文女 (cosyvoice-300m-sft)"} in voices
    assert {voice["id"] for voice in voices} == {
        *GENDERS,
        *(voice.id for voice in mixed.synthesizer.voices()),
    }
