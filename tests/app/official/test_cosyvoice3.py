"""CosyVoice 3 through the official routes, gRPC and the other ways in, beside the older model."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest
from openai import OpenAI
from wyoming.client import AsyncTcpClient
from wyoming.tts import Synthesize, SynthesizeVoice

from cosyvoice_lite.app.official_requests import with_clip, with_speaker
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.errors import NoVoice
from support import cloning, cosyvoice3
from support.official import CLIP, KEY, ask, call, message
from support.server import TIMEOUT, free_port, running_server

pytestmark = pytest.mark.slow

SYSTEM, END = "You are a helpful assistant.", "<|endofprompt|>"


@pytest.fixture(scope="module")
def models(models_with, tiny_cosyvoice, tiny_cosyvoice3):
    models = models_with(tiny_cosyvoice3)
    cloning.as_variant(tiny_cosyvoice, models / "cosyvoice-300m", "base")
    cloning.install_graphs(models)
    cosyvoice3.install_graphs(models)
    return models


@pytest.fixture(scope="module")
def server(models, tmp_path_factory):
    grpc, wyoming = free_port(), free_port()
    flags = ("--grpc", grpc, "--wyoming", wyoming, "--wyoming-voices", "Ada", "--api-key", KEY, "--steps", 1)
    caches = ("--cache-memory-mb", 0, "--cache-disk-mb", 0)
    with running_server(models, tmp_path_factory.mktemp("data"), *flags, *caches) as server:
        server.grpc, server.wyoming = grpc, wyoming
        yield server
        assert "Traceback" not in server.log()


@pytest.fixture
def ada(http):
    """A saved clone's id."""
    if not any(voice["name"] == "Ada" for voice in http.get("/api/voices").json()["voices"]):
        form = {"name": "Ada", "transcript": "I have two."}
        http.post("/api/voices", data=form, files={"clip": cloning.wav(CLIP)}).raise_for_status()
    return "cosyvoice3/Ada"


def native(http, voice, text="Hi", streamed=False, **options):
    body = {"text": text, "voice": voice, "format": "pcm", **options}
    reply = http.post("/api/tts/stream" if streamed else "/api/tts", json=body).raise_for_status()
    return (reply if streamed else http.get(reply.json()["audio_url"])).content


def test_a_client_gets_the_generation_and_the_rate_that_it_was_written_for(http, channel, ada):
    older = ask(http, "zero_shot")
    assert (unquote(older.headers["x-voice"]), older.headers["x-sample-rate"]) == (
        "cosyvoice-300m/clip",
        "22050",
    )
    prompt = f"{SYSTEM}{END}I have 2."
    newer = ask(http, "zero_shot", prompt_text=prompt)
    assert (unquote(newer.headers["x-voice"]), newer.headers["x-sample-rate"]) == ("cosyvoice3/clip", "24000")
    assert newer.content == call(channel, message("zero_shot", prompt_text=prompt)) == native(http, ada)


def test_an_instruction_is_the_same_by_every_way_in(server, http, channel, ada):
    expected, wrapped = native(http, ada, instruct="Calm."), f"{SYSTEM} Calm.{END}"
    assert expected != native(http, ada)
    # A clip that comes with no transcript is another voice, with a gain of its own.
    http.post("/api/voices", data={"name": "Bo"}, files={"clip": cloning.wav(CLIP)}).raise_for_status()
    wordless = native(http, "Bo", instruct="Calm.")
    form, files = {"tts_text": "Hi", "instruct_text": wrapped}, {"prompt_wav": cloning.wav(CLIP)}
    assert http.request("GET", "/inference_instruct2", data=form, files=files).content == wordless
    assert ask(http, "cross_lingual", tts_text=f"{wrapped}Hi").content == wordless
    assert call(channel, message("instruct", spk_id="Ada", instruct_text=wrapped)) == expected
    with OpenAI(base_url=f"{server.url}/v1", api_key=KEY, http_client=http) as client:
        speech = client.audio.speech.create(
            model="tts-1", voice=ada, input="Hi", instructions="Calm.", response_format="pcm"
        )
        assert speech.content == native(http, ada, streamed=True, instruct="Calm.")


def test_eight_grpc_clients_share_a_saved_clone(http, channel, ada):
    texts = ["Hi", "No", "Go", "Up", "Oh", "So", "Me", "We"]
    with ThreadPoolExecutor(len(texts)) as clients:
        replies = list(
            clients.map(lambda text: call(channel, message("sft", spk_id=ada, tts_text=text)), texts)
        )
    assert replies == [native(http, ada, text) for text in texts]


def test_wyoming(server, http, ada):
    async def talk():
        async with AsyncTcpClient("127.0.0.1", server.wyoming) as client:
            await client.write_event(Synthesize("Hi", SynthesizeVoice(ada)).event())
            audio = b""
            while (event := await client.read_event()).type != "audio-stop":
                audio += event.payload or b""
        return audio

    assert asyncio.run(asyncio.wait_for(talk(), TIMEOUT)) == native(http, ada, streamed=True)


def test_only_a_leading_system_prompt_is_taken_for_one(local):
    request = with_speaker(local, f"Shout{END}this", "中文女")
    assert (request.text, request.instruct) == (f"Shout{END}this", None)


def test_instruct2_names_the_model_that_it_needs(models_with, tiny_cosyvoice, tmp_path):
    with (
        Synthesizer(models=models_with(tiny_cosyvoice), data=tmp_path) as older,
        pytest.raises(NoVoice, match="models add cosyvoice3"),
    ):
        with_clip(older, "Hi", None, "", "Calm.", None)
