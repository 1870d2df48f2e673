"""Every voice at one loudness, by a gain for the voice. It needs no look-ahead, so any engine can have it."""

import hashlib
import math
from collections.abc import Generator, Mapping
from contextlib import closing, suppress

import numpy as np

from ..errors import DiskFull
from ..families import family_of
from ..request import Request
from ..settings import Settings
from ..speech import Samples
from ..system.bounded_folder import BoundedFolder
from ..system.files import atomic_write
from ..voices.voice import Voice
from . import Engine, Report, Step, Steps, Utterance
from .loudness import loudness

TARGET = -20.0  # LUFS; any louder, and the peaks of ordinary speech would not fit
MAX_GAIN = 20.0  # dB
KNEE, CEILING = 0.75, 0.95  # the ceiling leaves room for a resampler's overshoot
PROBE = "365 148 2097."  # figures, since those are words in every language
PROBE_SECONDS = 2.0  # for an engine that samples tokens, which is slow and might babble
KEPT_BYTES = 20_000  # a few thousand voices


class Levelled:
    """An engine, levelled. A voice's first use measures it, unless its manifest or `known` has its level."""

    def __init__(self, engine: Engine, settings: Settings, known: Mapping[str, float] | None = None) -> None:
        self.sessions, self.memory, self.reentrant = engine.sessions, engine.memory, engine.reentrant
        self.engine, self._settings, self._known = engine, settings, known or {}
        self._measured: dict[str, float] = {}  # for when the data folder cannot be written
        self._kept = BoundedFolder(settings.data / "levels", KEPT_BYTES)

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        return self._levelled(utterance, self.engine.speak(utterance, report))

    def unload(self) -> None:
        self._measured.clear()
        self.engine.unload()

    def known(self, voice: Voice) -> float | None:
        if voice.kind != "preset":
            return None
        return self._known.get(voice.name, voice.model.levels.get(voice.name))

    def loudness(self, voice: Voice) -> Generator[Step, None, float]:
        if (known := self.known(voice)) is not None:
            return known
        key = hashlib.sha256(ascii((PROBE, voice.model.revision, voice.name, voice.revision)).encode())
        path = self._kept.path / key.hexdigest()
        with suppress(KeyError):
            return self._measured[path.name]
        with suppress(OSError, ValueError):
            if math.isfinite(level := float(path.read_bytes())):
                return level
        level = yield from measure(self.engine, voice, self._settings)
        self._measured[path.name] = level
        with suppress(DiskFull, OSError):
            with atomic_write(path, durable=False) as file:
                size = file.write(str(level).encode())
            self._kept.added(size)
        return level

    def _levelled(self, utterance: Utterance, steps: Steps) -> Steps:
        with closing(steps):
            level = yield from self.loudness(utterance.voice)
            for stage, samples in steps:
                yield Step(stage, None if samples is None else levelled(samples, level))


def measure(engine: Engine, voice: Voice, settings: Settings) -> Generator[Step, None, float]:
    """The loudness of the probe in a voice, whatever request comes first. The steps hold no audio."""
    from ..text.reader import read

    options = family_of(voice.model).options(voice.model, Request(PROBE, quality="fast"), settings, True)
    pieces = [np.empty(0, np.float32)]
    for segment in read([PROBE], voice.language or "en"):
        for step in engine.speak(
            Utterance(segment, voice, options=options, held_seconds=PROBE_SECONDS), Report()
        ):
            pieces += [] if step.samples is None else [step.samples]
            yield Step("level")
    return round(loudness(np.concatenate(pieces), voice.model.sample_rate), 1)


def levelled(samples: Samples, level: float) -> Samples:
    """From `level` LUFS to the target. The rare peak above the knee is bent, and so never clips."""
    samples = samples * np.float32(10 ** (min(TARGET - level, MAX_GAIN) / 20))
    over = np.maximum(np.abs(samples) - KNEE, 0) / (CEILING - KNEE)
    bent = np.clip(samples, -KNEE, KNEE) + np.sign(samples) * (CEILING - KNEE) * np.tanh(over)
    return np.asarray(bent, np.float32)
