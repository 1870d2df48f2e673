"""`tune`: vary one setting at a time, and say which to choose for this machine."""

import argparse
import json
from typing import Any, NamedTuple

from ...runtime.families import family_of
from ...runtime.settings import FIELDS, FORMAT, Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.system import machine
from ...runtime.voices.voice import Voice
from ..bench.measure import first_voices
from ..bench.rig import rig
from ..bench.sentences import paragraph_for, sentences_for

NOISE = 0.05  # a change must gain this share to be chosen over the present settings


class Measurement(NamedTuple):
    change: dict[str, Any]
    first_audio: float
    rtf: float
    peak_mb: float

    @property
    def name(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.change.items()) or "present settings"

    def row(self, label: str) -> str:
        return f"{label:44}{self.first_audio:12.2f} s{1 / self.rtf:11.2f}x{self.peak_mb:10.0f} MB"


GOALS = {"lowest latency": "first_audio", "most throughput": "rtf", "least memory": "peak_mb"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--voice", help="default: the largest model's first")


def run(args: argparse.Namespace, settings: Settings) -> None:
    voices = first_voices(settings)
    voice = Synthesizer(settings).voice(args.voice) if args.voice else voices[0]
    print(f"{voice.id}, a streamed paragraph\n{'':44}{'first audio':>14}{'throughput':>12}{'memory':>13}")
    trials = []
    for change in [{}, *_changes(settings, voice)]:
        trials.append(_try(settings, voice, change))
        print(trials[-1].row(trials[-1].name), flush=True)
    print()
    winners = {goal: best(trials, figure) for goal, figure in GOALS.items()}
    for goal, trial in winners.items():
        print(trial.row(f"{goal}: {trial.name}"))

    print()
    chosen, live = winners["most throughput"], []
    for each in voices:
        trial = chosen if each.model == voice.model else _try(settings, each, chosen.change)
        verdict = "runs live" if trial.rtf < 1 else "is slower than real time"
        print(f"{each.model.name} {verdict}: {trial.rtf:.2f} s for each second of audio", flush=True)
        live += [each.model.name] if trial.rtf < 1 else []
    print(f"\nFor the most throughput, save in {settings.data / 'settings.toml'}:\n")
    quality = {"quality": settings.quality} if settings.quality != FIELDS["quality"].default else {}
    for name, value in {
        "format": FORMAT,
        **quality,
        **chosen.change,
        "live_models": live or ["none"],
    }.items():
        print(f"{name} = {json.dumps(value, ensure_ascii=False)}")


def best(trials: list[Measurement], figure: str) -> Measurement:
    """The first trial is of the present settings."""
    return min(trials, key=lambda trial: getattr(trial, figure) * (1 if trial.change else 1 - NOISE))


def _changes(settings: Settings, voice: Voice) -> list[dict[str, Any]]:
    cores = machine.cores()
    present = settings.but(threads=machine.threads_for(settings.threads))
    options = {"threads": sorted({1, max(1, cores // 2), cores}), **family_of(voice.model).tunables}
    return [
        {name: value}
        for name, values in options.items()
        for value in values
        if value != getattr(present, name)
    ]


def _try(settings: Settings, voice: Voice, change: dict[str, Any]) -> Measurement:
    with rig(settings.but(**change), voice) as server:
        server.speak(min(sentences_for(voice), key=len))  # loads the model
        timing = server.speak(paragraph_for(voice), streamed=True)
        return Measurement(change, timing.first_audio, timing.rtf, server.peak_bytes / machine.MB)
