"""One run of the benchmark, and the medians of several."""

from collections.abc import Collection
from statistics import median

from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.system.machine import MB
from ...runtime.voices.selection import nothing_to_speak_with
from ...runtime.voices.voice import Voice, first_of_each_model
from .rig import Timing, rig
from .sentences import paragraph_for, sentences_for

Figures = dict[str, float]

PARTS = ("sentence", "paragraph", "clients", "stream")
CLIENTS = (1, 4, 8)


def first_voices(settings: Settings) -> list[Voice]:
    """One voice of each model, the largest first."""
    synthesizer = Synthesizer(settings)
    if not (voices := first_of_each_model(synthesizer.voices())):
        raise nothing_to_speak_with(synthesizer.models)
    return voices[::-1]


def run_once(settings: Settings, voice: Voice, parts: Collection[str]) -> Figures:
    sentences = sentences_for(voice)
    with rig(settings, voice) as server:
        cold, warm = server.speak(sentences[0]), server.speak(sentences[0])
        figures = {
            "start_up_s": server.start_up,
            "first_request_s": cold.seconds,
            "loading_s": cold.seconds - warm.seconds,
            **_factors("sentence", warm),
            "sentence_peak_mb": server.peak_bytes / MB,
        }
        if "paragraph" in parts:
            figures |= _factors("paragraph", server.speak(paragraph_for(voice)))
        for clients in CLIENTS if "clients" in parts else ():
            figures[f"throughput_{clients}_clients"] = 1 / server.speak(*sentences[:clients]).rtf
        # An engine may keep something of a voice from its first stream.
        figures["first_audio_new_voice_s"] = server.first_audio(paragraph_for(voice))
        figures["first_audio_s"] = server.first_audio(paragraph_for(voice))
        if "stream" in parts:
            streamed = server.speak(paragraph_for(voice), streamed=True)
            figures |= {"streamed_rtf": streamed.rtf, "streamed_silence_s": streamed.silence}
        return figures | {"peak_mb": server.peak_bytes / MB}


def medians(runs: list[Figures]) -> Figures:
    return {name: round(median(run[name] for run in runs), 3) for name in runs[0]}


def _factors(name: str, timing: Timing) -> Figures:
    by_stage = {
        f"{name}_rtf_{stage}": seconds / timing.audio_seconds for stage, seconds in timing.stages.items()
    }
    return {f"{name}_rtf": timing.rtf, **by_stage}
