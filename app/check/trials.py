"""A trial: one voice reading one language's sentences at one quality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...runtime.errors import BadInput
from ...runtime.request import Request
from ...runtime.speech import Samples
from ...runtime.synthesizer import Synthesizer
from ...runtime.voices import Voice
from .scoring import Score, score
from .sentences import LIMITS, sentences
from .whisper import Whisper

PASSAGE_SECONDS = 20  # Whisper costs the same for any length up to 30 s, so sentences go to it together
GAP_SECONDS = 0.3


@dataclass(frozen=True)
class Trial:
    voice: Voice
    language: str
    quality: str | None  # None where the engine has only one


@dataclass(frozen=True)
class Passage:
    said: str
    samples: Samples


def plan(
    synthesizer: Synthesizer, names: Sequence[str], languages: Sequence[str], qualities: Sequence[str]
) -> list[Trial]:
    """`names` are voices or models; none means every model that has a voice in one of the languages."""
    pairs = [pair for name in names for pair in _readers(synthesizer, name, languages, required=True)]
    if not names:
        for model in synthesizer.models.usable():
            pairs += _readers(synthesizer, model.name, languages, required=False)
    if not pairs:
        raise BadInput(
            f"No installed voice speaks {' or '.join(languages or LIMITS)}. See: cosyvoice-lite models list"
        )
    trials = (
        Trial(voice, language, quality if voice.model.engine == "cosyvoice" else None)
        for voice, language in pairs
        for quality in qualities
    )
    return list(dict.fromkeys(trials))


def _readers(
    synthesizer: Synthesizer, name: str, languages: Sequence[str], *, required: bool
) -> list[tuple[Voice, str]]:
    """Who reads each language: a voice its own or those asked for; a model with its first voice of each."""
    if name in synthesizer.models.scan():
        model = synthesizer.models.get(name)
        voices = [voice for voice in synthesizer.voices() if voice.model == model]
    else:
        voices = [synthesizer.voice(name)]
    wanted = languages or [
        language for language in LIMITS if any(voice.language in (language, "") for voice in voices)
    ]
    pairs = [
        (min(able, key=lambda voice: voice.language != language), language)
        for language in wanted
        if (able := [voice for voice in voices if language in voice.languages])
    ]
    if required and not pairs:
        raise BadInput(f"{name} has no voice that speaks {' or '.join(languages or LIMITS)}.", field="voice")
    return pairs


def record(synthesizer: Synthesizer, trial: Trial) -> list[Passage]:
    """The language's sentences, spoken afresh and joined into passages."""
    rate = trial.voice.model.sample_rate
    gap = np.zeros(round(GAP_SECONDS * rate), np.float32)
    passages: list[Passage] = []
    for sentence in sentences(trial.language):
        request = Request(sentence.text, trial.voice, trial.language, quality=trial.quality, fresh=True)
        said, samples = sentence.said, synthesizer.open(request).collect().samples
        if passages and len(passages[-1].samples) + len(samples) < PASSAGE_SECONDS * rate:
            last = passages.pop()
            said, samples = f"{last.said} {said}", np.concatenate([last.samples, gap, samples])
        passages.append(Passage(said, samples))
    return passages


def judge(whisper: Whisper, trial: Trial, passages: Sequence[Passage]) -> Score:
    rate, language = trial.voice.model.sample_rate, trial.language
    scores = (
        score(each.said, whisper.transcribe(each.samples, rate, language), language) for each in passages
    )
    return sum(scores, Score())
