"""CosyVoice's memory and time as the work grows, through HTTP at `fast`.

python benchmarks/endurance.py length|worst|many|leave|clone MODELS_DIR
"""

import random
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace

import httpx
import numpy as np
import psutil

from cosyvoice_lite.app.bench.measure import first_voices
from cosyvoice_lite.app.bench.rig import Rig, rig
from cosyvoice_lite.app.bench.sentences import SENTENCES
from cosyvoice_lite.runtime.settings import Settings, load_settings
from cosyvoice_lite.runtime.voices.saved import SavedVoices
from cosyvoice_lite.runtime.voices.voice import Voice

LINES = [line for table in SENTENCES.values() for line in table]


def report(server: Rig, *texts: str) -> None:
    timing = server.speak(*texts)
    peak = server.peak_bytes / 1e6
    print(f"{timing.audio_seconds:.0f} s of audio in {timing.seconds:.1f} s, peak {peak:.0f} MB")


def length(server: Rig) -> None:
    """A text, then ten times as much."""
    for text in (" ".join(LINES[:2]), " ".join((LINES * 2)[:20])):
        report(server, text)


def worst(server: Rig) -> None:
    """Eight clients. Three send sentences so long that a stand-in speaks them to the 30 s cap."""
    long = [
        f"{word} " + "and then we walked along the river past the mill " * 4
        for word in ("First", "Next", "Last")
    ]
    report(server, *long, *LINES[:5])


def many(server: Rig) -> None:
    """300 requests of one to five words, four clients at a time."""
    words, draw = " ".join(SENTENCES["en"]).replace(".", "").replace(",", "").split(), random.Random(0)
    for done in range(4, 301, 4):
        server.speak(*(" ".join(draw.sample(words, draw.choice((1, 1, 1, 2, 2, 5)))) for _ in range(4)))
        if done % 60 == 0:
            now = psutil.Process(server.process.pid).memory_info().rss
            print(
                f"{done} requests: now {now / 1e6:.0f} MB, peak {server.peak_bytes / 1e6:.0f} MB", flush=True
            )


def leave(server: Rig) -> None:
    """How long the cores stay busy after a client hangs up, at several moments of a request."""
    process = psutil.Process(server.process.pid)
    for patience in (0.5, 2.0, 3.0, 4.0, 4.5):
        with suppress(httpx.ReadTimeout):
            server.client.post("/api/tts", json={"text": LINES[2], "speaker": "英文女"}, timeout=patience)
            sys.exit("The request ended before the client could leave.")
        left = time.perf_counter()
        while process.cpu_percent(0.05) > 30:
            pass
        print(f"left after {patience} s: idle within {time.perf_counter() - left:.2f} s")


def clone(settings: Settings, preset: Voice) -> None:
    """A sentence in a preset, then in zero-shot voices of made-up values, which cost what a clip's would."""
    with rig(settings, preset) as server:
        server.speak("Hello.")
        print("a preset: ", end="")
        report(server, LINES[0])
    for seconds in (5, 10, 30):
        tokens = np.arange(50 * seconds)
        arrays = preset.arrays() | {
            "prompt_text_tokens": tokens[: 4 * seconds],
            "llm_prompt_tokens": tokens,
            "flow_prompt_tokens": tokens,
            "prompt_mel": np.zeros((80, 86 * seconds), np.float32),
        }
        with tempfile.TemporaryDirectory() as data:
            own = load_settings(models=settings.models, data=data, quality=settings.quality)
            made = replace(preset, name="clone", kind="clone", arrays=arrays.copy)
            with rig(own, SavedVoices(own.data / "voices").save(made, [preset.model])) as server:
                server.speak("Hello.")
                print(f"a clip of {seconds} s: ", end="")
                report(server, LINES[0])


if __name__ == "__main__":
    settings = load_settings(models=sys.argv[2], quality="fast")
    voice = first_voices(settings)[0]
    if sys.argv[1] == "clone":
        clone(settings, voice)
    else:
        with rig(settings, voice) as server:
            server.speak("Hello.")
            {"length": length, "worst": worst, "many": many, "leave": leave}[sys.argv[1]](server)
