"""Our Piper and Kokoro, through HTTP, beside the piper-tts and kokoro-onnx libraries called directly.

pip install kokoro-onnx
python benchmarks/peers.py piper|kokoro MODELS_DIR
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from statistics import median

import numpy as np
from huggingface_hub import hf_hub_download

from cosyvoice_lite.app.bench.rig import rig
from cosyvoice_lite.app.bench.sentences import paragraph_for, sentences_for
from cosyvoice_lite.export.kokoro import convert as kokoro
from cosyvoice_lite.export.piper import convert as piper
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines.piper import REPO
from cosyvoice_lite.runtime.voices.voice import Voice

PIPER, KOKORO = "en_US-ljspeech-medium", "kokoro/af_heart"
REST = 0.3  # seconds before each side's turn: the library's threads spin on for a while

Peer = Callable[[str], Iterator[float]]  # seconds of audio in each piece, as it is made


def load_piper():
    from piper import PiperVoice

    graph, _ = [hf_hub_download(REPO, name) for name in piper.wanted(PIPER)]
    return PiperVoice.load(graph)


def piper_peer() -> Peer:
    voice = load_piper()
    return lambda text: (
        len(chunk.audio_int16_bytes) / 2 / chunk.sample_rate for chunk in voice.synthesize(text)
    )


def kokoro_peer(voice: Voice) -> Peer:
    import asyncio

    from kokoro_onnx import Kokoro

    with tempfile.NamedTemporaryFile(suffix=".npz") as voices:
        np.savez(voices.name, voice=voice.arrays()["style"][:, None])
        model = Kokoro(hf_hub_download(kokoro.REPO, kokoro.MODEL), voices.name)

    def speak(text: str) -> Iterator[float]:
        with asyncio.Runner() as runner:
            stream = model.create_stream(text, "voice")
            while piece := runner.get_loop().run_until_complete(anext(stream, None)):
                yield len(piece[0]) / piece[1]

    return speak


def timed(peer: Peer, text: str) -> tuple[float, float]:
    """Seconds to the first audio, and the real-time factor."""
    started = time.perf_counter()
    pieces = [(seconds, time.perf_counter() - started) for seconds in peer(text)]
    return pieces[0][1], pieces[-1][1] / sum(seconds for seconds, _ in pieces)


def race(tts: Synthesizer, voice: Voice, peer: Peer, count: int) -> None:
    """The two take turns; the first round loads the models and is not counted."""
    sentence, paragraph, rounds = sentences_for(voice)[0], paragraph_for(voice), []
    with rig(tts.settings, voice) as server:
        for _ in range(count + 1):
            theirs = *timed(peer, sentence), timed(peer, paragraph)[1]
            time.sleep(REST)
            ours = server.first_audio(sentence), server.speak(sentence).rtf, server.speak(paragraph).rtf
            time.sleep(REST)
            rounds.append((theirs, ours))
    for index, name in enumerate(("first audio, s", "sentence, RTF", "paragraph, RTF")):
        theirs, ours = (median(each[side][index] for each in rounds[1:]) for side in (0, 1))
        print(f"{name:20} library {theirs:.3f}  ours {ours:.3f}  ratio {ours / theirs:.2f}")
    print(f"our peak memory {server.peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    which, models = sys.argv[1:]
    tts = Synthesizer(models=models)
    if which == "piper":
        race(tts, tts.voice(PIPER), piper_peer(), 9)
    else:
        race(tts, tts.voice(KOKORO), kokoro_peer(tts.voice(KOKORO)), 3)
