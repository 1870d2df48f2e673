"""Whisper listens to the real voices."""

import asyncio

import grpc
import openai
import pytest
from wyoming.audio import AudioChunk, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeStopped

from cosyvoice_lite.app.check import sentences
from cosyvoice_lite.app.check.scoring import fold, score
from cosyvoice_lite.app.cli import main
from cosyvoice_lite.app.grpc import messages as grpc_messages
from cosyvoice_lite.runtime import Synthesizer
from support.kokoro import real_kokoro
from support.listening import BASE, check, from_file, from_pcm
from support.server import TIMEOUT

pytestmark = pytest.mark.listening

VOICE = "en_US-ljspeech-medium"
SENTENCES = [
    "Please close the window. ",
    "The train leaves in twelve minutes. ",
    "Did you remember to water the plants while I was away? ",
    "A thick fog settled over the valley just after sunrise. ",
    "Turn left at the old bridge, then follow the river north.",
]
TEXT = "".join(SENTENCES)


def assert_understood(whisper, samples, rate):
    result = score(TEXT, whisper.transcribe(samples, rate, "en"), "en")
    assert result.rate <= sentences.LIMITS["en"], result.mistakes


def test_piper_and_kokoro_are_understood(capsys, models_with, real_piper):
    code, rows = check(capsys, models_with(real_piper, real_kokoro()), "--whisper", BASE)
    assert [(row[0], row[3], row[-2], row[-1]) for row in rows] == [
        (f"{VOICE}/{VOICE}", "en", "5%", "pass"),
        ("kokoro/af_heart", "en", "5%", "pass"),
        ("kokoro/zf_xiaoxiao", "zh", "10%", "pass"),
        ("kokoro/jf_alpha", "ja", "15%", "pass"),
    ]
    assert code == 0


def test_noise_fails(capsys, tiny_piper):
    code, (row,) = check(capsys, tiny_piper.parent, "--whisper", BASE)
    assert (code, row[-1]) == (1, "FAIL")
    assert float(row[5].rstrip("%")) > 90


def test_a_whisper_that_is_not_here_is_named_when_offline(capsys, tmp_path, tiny_piper):
    flags = ["--models", str(tiny_piper.parent), "--data", str(tmp_path), "--offline"]
    assert main(["check", *flags, "--whisper", "nobody/nothing"]) == 1
    assert "Cannot get nobody/nothing: it is not on this machine" in capsys.readouterr().err


def test_english_is_folded_but_a_wrong_number_counts():
    assert fold("Doctor Lee couldn't pay forty-two dollars!", "en") == fold(
        "Dr. Lee could not pay $42.", "en"
    )
    assert score("in twelve minutes", "in 20 minutes", "en").mistakes == (("12", "20"),)


@pytest.mark.parametrize("speed", [0.5, 2])
def test_stretched_speech_is_understood(whisper, real_piper, tmp_path, speed):
    with Synthesizer(models=real_piper.parent, data=tmp_path) as tts:
        speech = tts.say(TEXT, VOICE, speed=speed)
    assert_understood(whisper, speech.samples, speech.sample_rate)


def api_whole(server):
    client = server.client
    return from_file(client.get(client.post("/api/tts", json={"text": TEXT}).json()["audio_url"]).content)


def api_streamed(server):
    client = server.client
    reply = client.post("/api/tts/stream", json={"text": TEXT, "format": "pcm"})
    return from_pcm(reply.content, int(reply.headers["X-Sample-Rate"]))


def openai_speech(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused", timeout=TIMEOUT).audio.speech


def openai_whole(server):
    return from_file(openai_speech(server).create(model="tts-1", voice="alloy", input=TEXT).content)


def openai_streamed(server):
    speech = openai_speech(server).with_streaming_response
    with speech.create(model="tts-1", voice="alloy", input=TEXT, response_format="pcm") as reply:
        return from_pcm(b"".join(reply.iter_bytes()), 24_000)


def wyoming(server, messages, last):
    async def talk():
        chunks = []
        async with asyncio.timeout(TIMEOUT), AsyncTcpClient("127.0.0.1", server.ports["wyoming"]) as client:
            for message in messages:
                await client.write_event(message.event())
            while not last.is_type((event := await client.read_event()).type):
                chunks += [AudioChunk.from_event(event)] if AudioChunk.is_type(event.type) else []
        return from_pcm(b"".join(chunk.audio for chunk in chunks), chunks[0].rate)

    return asyncio.run(talk())


def wyoming_whole(server):
    return wyoming(server, [Synthesize(TEXT)], AudioStop)


def wyoming_streamed(server):
    return wyoming(
        server, [SynthesizeStart(), *map(SynthesizeChunk, SENTENCES), SynthesizeStop()], SynthesizeStopped
    )


def grpc_streamed(server):
    request = grpc_messages.Request(sft_request={"spk_id": VOICE, "tts_text": TEXT})
    with grpc.insecure_channel(
        f"127.0.0.1:{server.ports['grpc']}", [("grpc.enable_http_proxy", 0)]
    ) as channel:
        call = channel.unary_stream(f"/{grpc_messages.SERVICE}/{grpc_messages.METHOD}")
        replies = call(request.SerializeToString(), timeout=TIMEOUT)
        return from_pcm(
            b"".join(grpc_messages.Response.FromString(each).tts_audio for each in replies), 22_050
        )


@pytest.mark.parametrize(
    "way_in",
    [api_whole, api_streamed, openai_whole, openai_streamed, wyoming_whole, wyoming_streamed, grpc_streamed],
)
def test_every_way_in_is_understood(server, whisper, way_in):
    assert_understood(whisper, *way_in(server))
