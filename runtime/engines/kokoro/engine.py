"""Phonemes and a style into audio."""

import re

import numpy as np

from ...audio.pace import native_speed, paced
from ...inference.sessions import Sessions, release_working_memory
from ...models import Model
from ...phonemes.pieces import has_sound, report_unsaid, split
from ...settings import Settings
from ...speech import Samples
from ...system.machine import MB
from ...text.segment import Segment
from .. import Report, Step, Steps, Utterance
from . import english, japanese, mandarin
from .accent import british_share

GRAPH = "kokoro"
SAMPLE_RATE = 24_000
MOST_PHONEMES = 510  # the text encoder's 512 positions, less one at each end
PEAK = 0.95  # leaves room for a resampler's overshoot
SILENCE = 0.005  # of the peak
LEAD_SECONDS, TAIL_SECONDS = 0.06, 0.3
WORKING_MEMORY = 350 * MB
LONG_SECONDS = 10  # of speech; a longer run takes more working memory, and gives it back


class Kokoro:
    reentrant = True

    def __init__(self, model: Model, settings: Settings) -> None:
        self.sessions = Sessions(model.folder, settings.threads)
        self.memory = model.size + WORKING_MEMORY
        self._vocabulary: dict[str, int] = model.config["vocabulary"]

    def speak(self, utterance: Utterance, report: Report) -> Steps:
        voice = utterance.voice
        phonemes, unread = phonemise(utterance.segment, british=british_share(voice) > 0.5)
        report_unsaid(report, utterance, unread)
        report_unsaid(
            report, utterance, [each for each in phonemes if each not in self._vocabulary], "the sound "
        )
        yield Step("phonemes")
        styles = voice.arrays()["style"]
        pieces = []
        for piece in split("".join(each for each in phonemes if each in self._vocabulary), MOST_PHONEMES):
            if has_sound(piece):
                outputs = self.sessions.run(
                    GRAPH,
                    input_ids=np.array([[0, *(self._vocabulary[each] for each in piece), 0]], np.int64),
                    style=styles[len(piece) - 1].reshape(1, -1),  # a voice has a style for each length
                    speed=np.array([native_speed(utterance.speed)], np.float32),
                )
                if outputs[0].size > LONG_SECONDS * SAMPLE_RATE:
                    release_working_memory()
                pieces.append(
                    _trimmed(paced(outputs, np.round, utterance.speed, SAMPLE_RATE), utterance.speed)
                )
        if pieces:
            samples = np.concatenate(pieces)
            yield Step("voice", samples * np.float32(PEAK / max(PEAK, float(np.abs(samples).max()))))

    def unload(self) -> None:
        self.sessions.unload()


def phonemise(segment: Segment, *, british: bool = False) -> tuple[str, list[str]]:
    """The phonemes of each run in its own language, and what could not be read."""
    parts: list[str] = []
    unread: list[str] = []
    for run in segment.runs:
        if run.language == "zh":
            phonemes, missed = mandarin.phonemise(run.text)
        elif run.language == "ja":
            phonemes, missed = japanese.phonemise((run.written or run.text).strip(), follows_word=bool(parts))
        else:  # this reads any Latin text, and reports the rest
            phonemes, missed = english.phonemise(run.text, british=british)
        parts.append(phonemes)
        unread += missed
    return re.sub(r" (?=[,.!?;:…”)])|(?<=[“(]) ", "", " ".join(" ".join(parts).split())), unread


def _trimmed(samples: Samples, speed: float) -> Samples:
    """Kokoro is silent for a good while at both ends, which would delay the first word and part the rest."""
    level = np.abs(samples)
    heard = np.flatnonzero(level >= SILENCE * level.max())
    lead, tail = (round(seconds * SAMPLE_RATE / speed) for seconds in (LEAD_SECONDS, TAIL_SECONDS))
    return samples[max(0, heard[0] - lead) : heard[-1] + tail]
