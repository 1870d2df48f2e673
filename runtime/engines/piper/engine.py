"""Piper voices: espeak's phonemes into one VITS graph."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...audio.pace import native_speed, paced
from ...inference.sessions import Sessions
from ...models import Model
from ...phonemes import espeak
from ...phonemes.pieces import has_sound, report_unsaid, split
from ...settings import Settings
from ...speech import Samples
from ...system.machine import MB
from .. import Report, Step, Steps, Utterance

GRAPH = "voice"
START, BLANK, END = "^", "_", "$"
MOST_PHONEMES = 400  # at once: memory grows with their number, and the voices were trained on sentences
NOISE_PER_ID = 1024  # 192 channels for each of a few frames
PEAK, MOST_GAIN = 0.9, 8.0
PAUSE_SECONDS = 0.15  # the voices leave almost none after a sentence
WORKING_MEMORY = 160 * MB


class Piper:
    reentrant = True

    def __init__(self, model: Model, settings: Settings) -> None:
        self.sessions = Sessions(model.folder, settings.threads)
        self.memory = model.size + WORKING_MEMORY
        self._config, self._rate = model.config, model.sample_rate
        clusters = sorted(model.config["vowel_clusters"], key=len, reverse=True)
        self._phoneme = re.compile("|".join([*map(re.escape, clusters), "."]))

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        phonemes, unread = espeak.phonemise(utterance.segment.text, self._config["espeak_voice"])
        report_unsaid(report, utterance, unread)
        unknown = [each for each in self._symbols(phonemes) if each not in self._config["phoneme_ids"]]
        report_unsaid(report, utterance, unknown, "the sound ")
        yield Step("phonemes")
        random = utterance.random()
        pieces = []
        for piece in filter(has_sound, split(phonemes, MOST_PHONEMES)):
            outputs = self.sessions.run(GRAPH, **self._inputs(piece, utterance, random))
            pieces.append(paced(outputs, np.ceil, utterance.speed, self._rate))
        if pieces:
            pause = np.zeros(round(PAUSE_SECONDS * self._rate / utterance.speed), np.float32)
            yield Step("voice", _levelled(np.concatenate([*pieces, pause])))

    def unload(self) -> None:
        self.sessions.unload()

    def _symbols(self, phonemes: str) -> list[str]:
        renamed = self._config["phoneme_map"]
        return [new for old in self._phoneme.findall(phonemes) for new in renamed.get(old, [old])]

    def _inputs(
        self, phonemes: str, utterance: Utterance, random: np.random.Generator
    ) -> dict[str, NDArray[Any]]:
        config, table = self._config, self._config["phoneme_ids"]
        known = [START, *(symbol for symbol in self._symbols(phonemes) if symbol in table)]
        ids = [number for symbol in known for number in (*table[symbol], *table[BLANK])] + table[END]
        noise_scale, length_scale, rhythm_scale = config["scales"]
        length_scale /= native_speed(utterance.speed)
        inputs: dict[str, NDArray[Any]] = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array([noise_scale, length_scale, rhythm_scale], np.float32),
        }
        if config["speakers"]:
            inputs["sid"] = np.array([config["speakers"][utterance.voice.name]], np.int64)
        if rows := config["noise_rows"]:
            inputs["noise"] = random.standard_normal((rows, NOISE_PER_ID * len(ids) + 1), np.float32)
        return inputs


def _levelled(samples: Samples) -> Samples:
    """Voices were recorded at all levels. The peak leaves room for a resampler's overshoot."""
    return samples * np.float32(PEAK / max(float(np.abs(samples).max(initial=0)), PEAK / MOST_GAIN))
