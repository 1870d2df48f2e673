"""Phonemes and a style into audio."""

from collections.abc import Generator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...audio.pace import native_speed, speed_left, stretch
from ...inference.resblocks import TILES_GRAPH
from ...inference.sessions import Sessions, release_working_memory
from ...model import Model
from ...phonemes.pieces import has_sound, report_unsaid, split
from ...phonemes.sounds import Phonemes, joined
from ...phonemes.timing import Timeline, token_ends
from ...settings import Settings
from ...speech import Samples
from ...system.machine import MB
from ...text.segment import Run, Segment
from .. import Report, Step, Steps, Utterance
from . import english, japanese, mandarin, others
from .accent import is_british
from .generator import SPECTRUM_GRAPH, WEIGHTS, IstftNet

GRAPH = "kokoro"
SAMPLE_RATE = 24_000
MAX_PHONEMES = 510  # the text encoder's 512 positions, less one at each end
SILENCE = 0.005  # of the peak
LEAD_SECONDS, TAIL_SECONDS = 0.06, 0.3
WORKING_MEMORY = 350 * MB
LONG_SECONDS = 10  # of speech; a longer run takes more working memory, and gives it back


@dataclass(frozen=True)
class Config:
    vocabulary: dict[str, int]


class Kokoro:
    reentrant = True

    def __init__(self, model: Model, settings: Settings) -> None:
        self.sessions = Sessions(model.folder, settings.threads, spread=(TILES_GRAPH, SPECTRUM_GRAPH))
        self._vocoder = IstftNet(self.sessions) if WEIGHTS in model.files else None  # else it is in the graph
        self.memory = model.size + WORKING_MEMORY
        self._vocabulary = model.config_as(Config).vocabulary

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        phonemes, sounds, unread = phonemise(utterance.segment, british=is_british(utterance.voice))
        report_unsaid(report, utterance, unread)
        report_unsaid(
            report, utterance, [each for each in phonemes if each not in self._vocabulary], "unsaid_sound"
        )
        yield Step("phonemes")
        styles, timeline, spoken = utterance.voice.arrays()["style"], Timeline(SAMPLE_RATE), []
        for piece in filter(has_sound, split(self._known(phonemes), MAX_PHONEMES)):
            # A voice has a style for each length.
            samples, durations = yield from self._say(piece, styles[len(piece) - 1], utterance.speed)
            samples = stretch(samples, speed_left(durations, np.round, utterance.speed), SAMPLE_RATE)
            start, end = _heard(samples, utterance.speed)
            ends = token_ends(durations, np.round, len(samples))
            spoken.append(samples[start:end])
            timeline.add(len(spoken[-1]), piece, None if ends is None else ends[:-1] - start)
        if spoken:
            report.words = timeline.words(sounds, self._known)
            yield Step("voice", np.concatenate(spoken))

    def unload(self) -> None:
        if self._vocoder:
            self._vocoder.unload()
        self.sessions.unload()

    def _known(self, phonemes: str) -> str:
        return "".join(each for each in phonemes if each in self._vocabulary)

    def _say(
        self, phonemes: str, style: Samples, speed: float
    ) -> Generator[Step, None, tuple[Samples, Samples | None]]:
        """The samples, and the tokens' durations if the graph gives them."""
        samples, *others = self.sessions.run(
            GRAPH,
            input_ids=np.array([[0, *(self._vocabulary[each] for each in phonemes), 0]], np.int64),
            style=style.reshape(1, -1),
            speed=np.array([native_speed(speed)], np.float32),
        )
        if self._vocoder:
            yield Step("decoder")
            timbre, _prosody = np.split(style.reshape(-1), 2)
            samples = yield from self._vocoder(samples, others.pop(0), timbre)
        if samples.size > LONG_SECONDS * SAMPLE_RATE:
            release_working_memory()
        return samples.reshape(-1), next(iter(others), None)


def phonemise(segment: Segment, *, british: bool = False) -> Phonemes:
    """Each run in its own language."""
    stretches = (list(runs) for _, runs in groupby(segment.runs, _stretch))
    return joined(_phonemise(runs, british, bool(at)) for at, runs in enumerate(stretches))


def _stretch(run: Run) -> object:
    """espeak takes a language's runs together, exact or not. Any other run is read by itself."""
    return object() if run.language in ("zh", "ja") else run.language


def _phonemise(runs: list[Run], british: bool, follows_word: bool) -> Phonemes:
    run = runs[0]
    if run.language == "zh" and not run.ipa:
        return mandarin.phonemise(run)
    if run.language == "ja" and not run.ipa:
        return japanese.phonemise((run.written or run.text).strip(), follows_word=follows_word)
    if run.language == "en" or not (run.ipa or run.language in others.ESPEAK_VOICES):
        return english.phonemise(runs, british=british)  # this reads any Latin text, and reports the rest
    return others.phonemise(runs, run.language)


def _heard(samples: Samples, speed: float) -> tuple[int, int]:
    """Kokoro is silent for a good while at both ends, which would delay the first word and part the rest."""
    level = np.abs(samples)
    heard = np.flatnonzero(level >= SILENCE * level.max())
    lead, tail = (round(seconds * SAMPLE_RATE / speed) for seconds in (LEAD_SECONDS, TAIL_SECONDS))
    return max(0, heard[0] - lead), heard[-1] + tail
