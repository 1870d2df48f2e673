"""The Wyoming server, through the real client. The voices are generated ones: they make tones, not speech."""

import asyncio
import json
import socket
import threading
from contextlib import asynccontextmanager
from unittest import mock

import pytest
from wyoming.audio import AudioChunk
from wyoming.client import AsyncTcpClient
from wyoming.event import Event, async_read_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeVoice

from cosyvoice_lite.app.service import Service
from cosyvoice_lite.app.wyoming.info import describe
from cosyvoice_lite.app.wyoming.server import serving
from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.audio.encode import pcm16
from cosyvoice_lite.runtime.errors import Unavailable
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.voices.mixing import mix
from support.server import TIMEOUT, free_port, running_server, wait_until
from support.tiny_piper import write_voice

HOST = "127.0.0.1"


@pytest.fixture(scope="module")
def models(models_with, tiny_piper, tmp_path_factory):
    folder, source = models_with(tiny_piper), tmp_path_factory.mktemp("russian")
    write_voice(source, "ru_RU-tiny-low", "ru_RU", sample_rate=16000)
    add_model("ru_RU-tiny-low", Settings(models=folder, offline=True), source=source)
    return folder


@pytest.fixture
def talk(models, tmp_path):
    """Runs `scenario(client, tts)` against a server with these settings."""

    def run(scenario, **settings):
        async def main():
            async with asyncio.timeout(TIMEOUT), serving(Service(tts)), connect(tts) as client:
                await scenario(client, tts)

        with Synthesizer(**{"models": models, "data": tmp_path, "wyoming": free_port()} | settings) as tts:
            asyncio.run(main())

    return run


def connect(tts):
    return AsyncTcpClient(HOST, tts.settings.wyoming)


@asynccontextmanager
async def raw(tts):
    reader, writer = await asyncio.open_connection(HOST, tts.settings.wyoming)
    try:
        yield reader, writer
    finally:
        writer.close()


async def send(client, *messages):
    for message in messages:
        await client.write_event(message if isinstance(message, Event) else message.event())


async def until(client, last):
    """Events up to one of this type, or with None until the server hangs up."""
    events = []
    while (event := await client.read_event()) is not None:
        events.append(event)
        if event.type == last:
            return events
    assert last is None, f"The server hung up after {events[-2:]}"
    return events


def kinds(events):
    return [event.type for event in events if not AudioChunk.is_type(event.type)]


def audio(events):
    return b"".join(event.payload for event in events if AudioChunk.is_type(event.type))


async def becomes_idle(tts):
    await asyncio.to_thread(wait_until, lambda: tts.scheduler.requests == 0)


def test_describe(talk):
    async def scenario(client, tts):
        await send(client, Event("unheard-of"), Ping("hi"), Describe())
        assert (await client.read_event()).data == {"text": "hi"}
        [program] = Info.from_event(await client.read_event()).tts
        assert program.installed and program.supports_synthesize_streaming
        assert {voice.name: voice.languages for voice in program.voices} == {
            voice.id: [voice.language] for voice in tts.voices()
        }

    talk(scenario)


@pytest.mark.parametrize(
    ("settings", "offered"),
    [
        ({}, {"Ada", "Bo"}),
        ({"api_key": "secret"}, set()),
        ({"api_key": "secret", "wyoming_voices": "Bo"}, {"Bo"}),
        ({"api_key": "secret", "default_voices": "cosyvoice-300m-sft/Bo"}, {"Bo"}),
    ],
)
def test_a_key_keeps_saved_voices_from_it_but_for_those_named(talk, tiny_cosyvoice, settings, offered):
    async def answer(tts, text, voice=None):
        """The audio, or the words of a refusal."""
        async with connect(tts) as client:
            await send(client, Synthesize(text, voice=SynthesizeVoice(voice) if voice else None))
            first = await client.read_event()
            return first.data["text"] if first.type == "error" else audio(await until(client, "audio-stop"))

    async def scenario(client, tts):
        for name in ("Ada", "Bo"):
            tts.saved_voices.save(mix(tts, name, {"中文女": 1, "英文女": 1}).voice, tts.models.usable())
        await send(client, Describe())
        listed = {
            voice.name.partition("/")[2] for voice in Info.from_event(await client.read_event()).tts[0].voices
        }
        assert listed & {"Ada", "Bo"} == offered
        main_voice = await answer(tts, "Hi", "英文男")
        for name in ("Ada", "Bo"):
            answers = [await answer(tts, "Hi", asked) for asked in (name, f"{tiny_cosyvoice.name}/{name}")]
            answers.append(await answer(tts, f'<speak><voice name="{name}">Hi</voice></speak>', "英文男"))
            assert {isinstance(each, bytes) and each != main_voice for each in answers} == {name in offered}
        assert ("Ada" in await answer(tts, "Hi", "Adda")) == ("Ada" in offered)

    talk(scenario, models=tiny_cosyvoice.parent, steps=1, **settings)


def home_assistants_choice(info, language):
    """Its integration sorts the voices of a language by description, and a new assistant takes the first."""
    voices = [voice for voice in info.tts[0].voices if language in voice.languages]
    assert len({voice.name for voice in voices}) == len(voices)
    return min(voices, key=lambda voice: voice.description).name.partition("/")[2]


@pytest.mark.parametrize(
    ("settings", "english", "chinese"),
    [
        ({"live_models": "en_US-tiny-low"}, "en_US-tiny-low", "中文女"),
        ({"live_models": "cosyvoice-300m-sft"}, "英文女", "中文女"),
        ({"live_models": "cosyvoice-300m-sft", "default_voices": "英文男,中文男"}, "英文男", "中文男"),
    ],
)
def test_live_and_native_voices_sort_first(
    models_with, tiny_piper, tiny_cosyvoice, settings, english, chinese
):
    with Synthesizer(models=models_with(tiny_piper, tiny_cosyvoice), **settings) as tts:
        info = Info.from_event(describe(tts).event())
        listed = {(voice.name, language) for voice in info.tts[0].voices for language in voice.languages}
        assert listed >= {(voice.id, language) for voice in tts.voices() for language in voice.languages}
    chosen = [home_assistants_choice(info, language) for language in ("en", "zh", "ja", "ko", "zh-HK")]
    assert chosen == [english, chinese, "日语男", "韩语女", "粤语女"]


def test_whole_texts_are_answered_in_order_with_the_library_s_audio(talk):
    async def scenario(client, tts):
        russian = next(voice.id for voice in tts.voices() if voice.language == "ru")
        await send(client, Synthesize("Hello there. It is 5."), Synthesize("Да", SynthesizeVoice(russian)))
        await send(client, Synthesize("5", SynthesizeVoice(language="ru-RU")))
        for text, voice, rate in [
            ("Hello there. It is 5.", None, 22050),
            ("Да", russian, 16000),
            ("5", russian, 16000),
        ]:
            events = await until(client, "audio-stop")
            assert kinds(events) == ["audio-start", "audio-stop"]
            assert [events[0].data[key] for key in ("rate", "width", "channels")] == [rate, 2, 1]
            assert audio(events) == pcm16(tts.say(text, voice).samples)

    talk(scenario)


def test_streamed_text_as_home_assistant_sends_it(talk):
    async def scenario(client, tts):
        text = "The light is on. Свет горит."
        for _ in range(2):
            await send(client, SynthesizeStart(), SynthesizeChunk("The light"), SynthesizeChunk(" is on. "))
            events = await until(client, "audio-chunk")  # before the text has ended
            await send(client, SynthesizeChunk("Свет горит."), Synthesize(text), SynthesizeStop())
            events += await until(client, "synthesize-stopped")
            assert kinds(events) == ["audio-start", "audio-stop", "synthesize-stopped"]
            assert {event.data["rate"] for event in events[:-2]} == {22050}
            assert audio(events) == b"".join(pcm16(chunk.samples) for chunk in tts.stream(iter([text])))

    talk(scenario)


def test_the_default_voice_runs_live(talk, models_with, tiny_piper, tiny_cosyvoice):
    async def scenario(client, tts):
        heard = []
        tts.listeners.append(heard.append)
        await send(client, Synthesize("Hi."), Describe())
        events = await until(client, "audio-stop")
        assert heard[0].voice.startswith("en_US-tiny-low/")
        voices = Info.from_event(next(event for event in events if event.type == "info")).tts[0].voices
        assert [voice.description.endswith("(slow)") for voice in voices[:2]] == [False, True]

    talk(scenario, models=models_with(tiny_piper, tiny_cosyvoice), live_models="en_US-tiny-low")


@pytest.mark.parametrize(
    ("voice", "chunks", "code"),
    [
        (SynthesizeVoice("nobody"), ["Hello. "], "not_found"),
        (SynthesizeVoice(language="xx"), ["Hello."], "bad_input"),
        (None, [], "bad_input"),
        (None, ["你好。"], "no_voice"),
        (None, ["Hello. ", "a" * 60, "b" * 60, "c"], "too_large"),
    ],
)
def test_a_failed_stream_is_stopped_and_the_connection_lives(talk, voice, chunks, code):
    async def scenario(client, tts):
        await send(
            client, SynthesizeStart(voice), *map(SynthesizeChunk, chunks), Synthesize("Hi"), SynthesizeStop()
        )
        events = await until(client, "synthesize-stopped")
        assert (events[-2].type, events[-2].data["code"]) == ("error", code)
        await send(client, Synthesize("Again."))
        assert audio(await until(client, "audio-stop")) == pcm16(tts.say("Again.").samples)

    talk(scenario, max_text=100)


@pytest.mark.parametrize(
    ("messages", "expected", "cause"),
    [
        ([Synthesize("Hi", SynthesizeVoice("nobody"))], ["error"], "Unknown voice"),
        ([Event("synthesize", {"text": 5})], ["error"], "text must be a string"),
        ([Event("synthesize", {"text": "Hi", "voice": "x"})], ["error"], "voice must be an object"),
        ([SynthesizeStart(), SynthesizeStart()], ["error", "synthesize-stopped"], "twice"),
        (
            [SynthesizeStart(), Event("synthesize-chunk", {"text": []})],
            ["error", "synthesize-stopped"],
            "string",
        ),
        ([Synthesize("a" * 20_000)], ["error"], "max_body_mb"),
    ],
)
def test_other_errors_end_the_connection(talk, messages, expected, cause):
    async def scenario(client, tts):
        await send(client, *messages)
        events = await until(client, None)
        assert kinds(events) == expected
        assert cause in events[0].data["text"]

    talk(scenario, max_body_mb=0.01)


def test_bytes_that_are_no_event(talk):
    headers = [
        [],
        {},
        {"type": "describe", "data": 5},
        {"type": "a", "data_length": "x"},
        {"type": "ping", "data": {"text": "\ud800"}},
    ]
    cases = dict.fromkeys([*map(json.dumps, headers), "POST / HTTP/1.1", "[" * 5000], "bad_input")
    cases |= dict.fromkeys(["x" * 20_000, json.dumps({"type": "a", "payload_length": 10**12})], "too_large")

    async def scenario(client, tts):
        for line, code in cases.items():
            async with raw(tts) as (reader, writer):
                writer.write(line.encode() + b"\n")
                assert (await async_read_event(reader)).data["code"] == code
                assert await reader.read() == b""

    talk(scenario, max_body_mb=0.01)


def test_an_unforeseen_failure_still_ends_the_stream(talk):
    async def scenario(client, tts):
        tts.open = mock.Mock(side_effect=RuntimeError("a private path"))
        await send(client, SynthesizeStart())
        error, _ = await until(client, "synthesize-stopped")
        assert error.data["code"] == "failed" and "private" not in error.data["text"]

    talk(scenario)


@pytest.mark.parametrize(
    "messages",
    [[SynthesizeStart(), SynthesizeChunk("One. And")], [Synthesize('Go.<break time="9s"/>' * 500)]],
)
def test_hanging_up_cancels(talk, messages):
    async def scenario(client, tts):
        heard = []
        tts.listeners.append(heard.append)
        await send(client, *messages)
        await until(client, "audio-chunk")
        await client.disconnect()
        await asyncio.to_thread(wait_until, lambda: heard)
        assert (heard[0].outcome, tts.scheduler.requests) == ("cancelled", 0)

    talk(scenario, stall_seconds=10 * TIMEOUT)


def test_a_client_that_stops_sending_is_dropped(talk):
    async def scenario(client, tts):
        await send(client, SynthesizeStart(), SynthesizeChunk("Never finished"))
        events = await until(client, None)
        assert kinds(events) == ["error", "synthesize-stopped"]
        assert "stall_seconds" in events[0].data["text"]

    talk(scenario, stall_seconds=1)


def test_a_client_that_stops_reading_is_dropped(talk):
    async def scenario(client, tts):
        await send(client, Synthesize('Go.<break time="9s"/>' * 500))
        await until(client, "audio-chunk")
        await becomes_idle(tts)

    talk(scenario, stall_seconds=1)


def test_waiting_for_slow_audio_is_no_stall(talk):
    async def scenario(client, tts):
        opener, slowly = tts.open, threading.Event().wait
        tts.open = lambda *given: slowly(2) or opener(*given)
        await send(client, Synthesize("Hi."))
        assert audio(await until(client, "audio-stop"))

    talk(scenario, stall_seconds=1)


def test_connections_are_limited(talk):
    async def scenario(client, tts):
        async with connect(tts) as second:
            assert [event.data["code"] for event in await until(second, None)] == ["busy"]
        await send(client, Ping())
        await until(client, "pong")

    talk(scenario, max_connections=1)


def test_a_port_in_use_is_named(talk):
    with socket.create_server((HOST, 0)) as taken, pytest.raises(Unavailable, match="--wyoming"):
        talk(None, wyoming=taken.getsockname()[1])


def test_the_real_server_speaks_and_stops_an_open_stream_on_sigterm(models, tmp_path):
    async def scenario():
        async with asyncio.timeout(TIMEOUT), AsyncTcpClient(HOST, port) as client:
            await send(client, SynthesizeStart(), SynthesizeChunk("One. And"))
            await until(client, "audio-chunk")
            server.process.terminate()
            assert kinds(await until(client, "synthesize-stopped")) == ["error", "synthesize-stopped"]

    port = free_port()
    with running_server(models, tmp_path, "--wyoming", port) as server:
        asyncio.run(scenario())
        server.process.wait(TIMEOUT)
        assert "Traceback" not in server.log()
