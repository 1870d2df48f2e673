"""A family is one plug: two files and its name in the registration."""

import asyncio
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeVoice

from support.cloning import hum, wav
from support.server import TIMEOUT, free_port, running_server

ROOT = Path(__file__).parents[1]
SOURCE = ("app", "export", "runtime", "webui")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A folder with a copy of the source that has the toy family, and with its model installed."""
    home = tmp_path_factory.mktemp("toy")
    package = home / "cosyvoice_lite"
    for folder in SOURCE:
        shutil.copytree(ROOT / folder, package / folder)
    for file, folder in (("engine.py", "runtime/engines/toy"), ("export.py", "export/toy")):
        (package / folder).mkdir()
        shutil.copy(ROOT / "tests/data/toy" / file, package / folder / "__init__.py")
    with (package / "runtime/families.py").open("a") as registration:
        registration.write('NAMES += ("toy",)\n')
    (home / "published").mkdir()
    (home / "published/hertz.txt").write_text("220")
    assert "It hums" in command(home, "models", "list")
    assert "Installed" in command(home, "models", "add", "hummer", "--from", "published")
    return home


@pytest.fixture(scope="module")
def server(toy):
    port = free_port()
    with running_server(
        toy / "models", toy / "data", "--wyoming", port, env={"PYTHONPATH": str(toy)}
    ) as server:
        server.wyoming = port
        yield server


def command(home, *words):
    flags = ["--offline", "--models", "models", "--data", "data"]
    env = os.environ | {"PYTHONPATH": str(home)}
    return subprocess.check_output(
        [sys.executable, ROOT / "app.py", *words, *flags], cwd=home, env=env, text=True
    )


def pitch(samples, rate=8000):
    return round(np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples))


def test_the_command_line(toy):
    (toy / "clip.wav").write_bytes(wav(hum(pitch=150)))
    assert "Saved hummer/Ada" in command(toy, "voices", "add", "Ada", "clip.wav")
    assert "hummer/bee" in command(toy, "voices", "list")
    for voice, hertz in (("bee", 220), ("Ada", 150)):
        command(toy, "say", "Two words", "--voice", voice, "-o", "said.wav")
        samples, rate = soundfile.read(toy / "said.wav")
        assert (len(samples) / rate, pitch(samples)) == (2, pytest.approx(hertz, abs=20))


def test_http(server):
    client = server.client
    listed = client.get("/api/models").json()
    assert listed["families"]["toy"]["title"] == "Toy"
    assert listed["models"][0]["abilities"] == ["clone", "live"]
    client.post("/api/voices", data={"name": "Bo"}, files={"clip": wav(hum(pitch=400))}).raise_for_status()
    whole = client.get(client.post("/api/tts", json={"text": "Hello"}).json()["audio_url"])
    assert pitch(*soundfile.read(io.BytesIO(whole.content))) == 220
    streamed = client.post("/api/tts/stream", json={"text": "One two three", "voice": "Bo", "format": "pcm"})
    samples = np.frombuffer(streamed.content, "<i2")
    assert (len(samples), pitch(samples)) == (3 * 8000, pytest.approx(400, abs=55))


def test_wyoming(server):
    async def talk():
        async with AsyncTcpClient("127.0.0.1", server.wyoming) as client:
            await client.write_event(Describe().event())
            info = Info.from_event(await client.read_event())
            await client.write_event(Synthesize("Two words", SynthesizeVoice("hummer/bee")).event())
            audio = b""
            while (event := await client.read_event()).type != "audio-stop":
                audio += event.payload or b""
        return info.tts[0].voices, np.frombuffer(audio, "<i2")

    voices, samples = asyncio.run(asyncio.wait_for(talk(), TIMEOUT))
    assert {voice.attribution.name for voice in voices} == {"The toy shop"}
    assert (len(samples), pitch(samples)) == (2 * 8000, 220)
