"""Piper voices: espeak's phonemes into a VITS."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...audio.pace import native_speed, speed_left, stretched
from ...inference.sessions import Sessions
from ...model import Model
from ...phonemes.pieces import has_sound, report_unsaid, split
from ...phonemes.timing import Timeline, token_ends
from ...settings import Settings
from ...speech import Samples
from ...system.machine import MB
from .. import Report, Step, Steps, Utterance
from ..level import levelled
from ..loudness import gated, power
from . import decoder
from .decoder import Take, WindowedDecoder
from .phonemes import phonemise

GRAPH = "voice"
START, BLANK, END = "^", "_", "$"
MAX_PHONEMES = 400  # at once: memory grows with their number, and the voices were trained on sentences
NOISE_PER_ID = 1024  # 192 channels for each of a few frames
PAUSE_SECONDS = 0.15  # the voices leave almost none after a sentence
WORKING_MEMORY = 160 * MB


@dataclass(frozen=True)
class Config:
    espeak_voice: str
    phoneme_ids: dict[str, list[int]]
    phoneme_map: dict[str, list[str]]
    vowel_clusters: list[str]
    scales: tuple[float, float, float]  # of the noise, the length and the rhythm
    speakers: dict[str, int]  # the default first; empty for a voice with one speaker
    noise_rows: int = 0
    decoder: dict[str, Any] | None = None  # without one, the one graph makes the samples


class Piper:
    reentrant = True

    def __init__(self, model: Model, settings: Settings) -> None:
        self.sessions = Sessions(model.folder, settings.threads, spread=(decoder.GRAPH,))
        self.memory = model.size + WORKING_MEMORY
        self._config, self._rate = model.config_as(Config), model.sample_rate
        apart = self._config.decoder
        self._decoder = WindowedDecoder(self.sessions, self._rate, **apart) if apart else None
        clusters = sorted(self._config.vowel_clusters, key=len, reverse=True)
        self._phoneme = re.compile("|".join([*map(re.escape, clusters), "."]))

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        phonemes, sounds, unread = phonemise(utterance.segment, self._config.espeak_voice)
        report_unsaid(report, utterance, unread)
        unknown = [each for each in self._symbols(phonemes) if each not in self._config.phoneme_ids]
        report_unsaid(report, utterance, unknown, "unsaid_sound")
        yield Step("phonemes")
        random, timeline, table = utterance.random(), Timeline(self._rate), self._config.phoneme_ids
        takes = []
        for piece in filter(has_sound, split(phonemes, MAX_PHONEMES)):
            symbols = self._known(piece)
            groups = [[*table[symbol], *table[BLANK]] for symbol in (START, *symbols)]
            speaker = self._config.speakers.get(utterance.voice.name)
            inputs = inputs_for(
                self._config, [*chain(*groups), *table[END]], speaker, utterance.speed, random
            )
            result, durations, *_ = *self.sessions.run(GRAPH, **inputs), None
            pieces, powers = self._take(result)
            speed = speed_left(durations, np.ceil, utterance.speed)
            takes.append(Take(stretched(pieces, len(powers), speed, self._rate), powers))
            ends = token_ends(durations, np.ceil, length := round(len(powers) / speed))
            blanks = np.cumsum([len(group) for group in groups]) - 1  # each is shared by its neighbours
            timeline.add(length, symbols, None if ends is None else (ends[blanks - 1] + ends[blanks]) / 2)
        if takes:
            report.words = timeline.words(sounds, self._known)
            pause = np.zeros(round(PAUSE_SECONDS * self._rate / utterance.speed), np.float32)
            # One voice's sentences differ by up to 12 LU, so a single gain for the voice would not do.
            level, left = (
                gated(np.concatenate([*(take.powers for take in takes), pause]), self._rate),
                timeline.length,
            )
            for samples in filter(len, chain.from_iterable(take.pieces for take in takes)):
                left -= len(samples)
                yield Step("voice", levelled(samples if left else np.concatenate([samples, pause]), level))

    def unload(self) -> None:
        self.sessions.unload()

    def _known(self, phonemes: str) -> list[str]:
        return [symbol for symbol in self._symbols(phonemes) if symbol in self._config.phoneme_ids]

    def _symbols(self, phonemes: str) -> list[str]:
        renamed = self._config.phoneme_map
        return [new for old in self._phoneme.findall(phonemes) for new in renamed.get(old, [old])]

    def _take(self, result: Samples) -> Take:
        if self._decoder:
            return self._decoder.take(result)
        return Take(iter([result.reshape(-1)]), power(result.reshape(-1), self._rate))


def inputs_for(
    config: Config, ids: list[int], speaker: int | None, speed: float, random: np.random.Generator
) -> dict[str, NDArray[Any]]:
    noise_scale, length_scale, rhythm_scale = config.scales
    inputs: dict[str, NDArray[Any]] = {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([noise_scale, length_scale / native_speed(speed), rhythm_scale], np.float32),
    }
    if speaker is not None:
        inputs["sid"] = np.array([speaker], np.int64)
    if rows := config.noise_rows:
        inputs["noise"] = random.standard_normal((rows, NOISE_PER_ID * len(ids) + 1), np.float32)
    return inputs
