"""Piper voices: espeak's phonemes into one VITS graph."""

import re
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...audio.pace import native_speed, paced
from ...inference.sessions import Sessions
from ...models import Model
from ...phonemes import espeak
from ...phonemes.exact import with_ipa
from ...phonemes.pieces import has_sound, report_unsaid, split
from ...phonemes.timing import Timeline, token_ends
from ...settings import Settings
from ...system.machine import MB
from ...text import Run
from .. import Report, Step, Steps, Utterance
from ..level import levelled
from ..loudness import loudness

GRAPH = "voice"
START, BLANK, END = "^", "_", "$"
MOST_PHONEMES = 400  # at once: memory grows with their number, and the voices were trained on sentences
NOISE_PER_ID = 1024  # 192 channels for each of a few frames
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
        phonemes, unread = self._phonemise(*utterance.segment.runs)
        report_unsaid(report, utterance, unread)
        unknown = [each for each in self._symbols(phonemes) if each not in self._config["phoneme_ids"]]
        report_unsaid(report, utterance, unknown, "the sound ")
        yield Step("phonemes")
        random, timeline, table = utterance.random(), Timeline(self._rate), self._config["phoneme_ids"]
        for piece in filter(has_sound, split(phonemes, MOST_PHONEMES)):
            symbols = [symbol for symbol in self._symbols(piece) if symbol in table]
            groups = [[*table[symbol], *table[BLANK]] for symbol in (START, *symbols)]
            outputs = self.sessions.run(
                GRAPH, **self._inputs([*chain(*groups), *table[END]], utterance, random)
            )
            samples = paced(outputs, np.ceil, utterance.speed, self._rate)
            ends = token_ends(outputs, np.ceil, len(samples))
            blanks = np.cumsum([len(group) for group in groups]) - 1  # each is shared by its neighbours
            timeline.add(samples, symbols, None if ends is None else (ends[blanks - 1] + ends[blanks]) / 2)
        if timeline.pieces:
            report.words = timeline.words(utterance.segment, lambda word: self._phonemise(word)[0])
            pause = np.zeros(round(PAUSE_SECONDS * self._rate / utterance.speed), np.float32)
            samples = np.concatenate([*timeline.pieces, pause])
            # One voice's sentences differ by up to 12 LU, so a single gain for the voice would not do.
            yield Step("voice", levelled(samples, loudness(samples, self._rate)))

    def unload(self) -> None:
        self.sessions.unload()

    def _phonemise(self, *runs: Run) -> tuple[str, list[str]]:
        voice = self._config["espeak_voice"]
        reads_pinyin = voice.startswith("cmn")
        texts = (f" {run.pinyin} " if run.pinyin and reads_pinyin else with_ipa(run, voice) for run in runs)
        return espeak.phonemise("".join(texts), voice)

    def _symbols(self, phonemes: str) -> list[str]:
        renamed = self._config["phoneme_map"]
        return [new for old in self._phoneme.findall(phonemes) for new in renamed.get(old, [old])]

    def _inputs(
        self, ids: list[int], utterance: Utterance, random: np.random.Generator
    ) -> dict[str, NDArray[Any]]:
        config = self._config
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
