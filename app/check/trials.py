"""A trial: one voice reading one language's sentences at one quality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...runtime.engines.family import Ability
from ...runtime.errors import BadInput
from ...runtime.families import abilities_of
from ...runtime.request import Request
from ...runtime.speech import Samples
from ...runtime.synthesizer import Synthesizer
from ...runtime.voices.voice import Voice
from .scoring import Score, fold, score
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
class Attempt:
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
        raise BadInput("check_no_voice", languages=tuple(languages or LIMITS), command="models list")
    trials = (
        Trial(voice, language, quality if Ability.QUALITY in abilities_of(voice.model) else None)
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
        raise BadInput("check_no_reader", name=name, languages=tuple(languages or LIMITS), field="voice")
    return pairs


def record(synthesizer: Synthesizer, trial: Trial) -> list[Attempt]:
    """The language's sentences, spoken afresh."""

    def speak(text: str) -> Samples:
        request = Request(text, trial.voice, trial.language, quality=trial.quality, fresh=True)
        return synthesizer.open(request).collect().samples

    return [Attempt(sentence.said, speak(sentence.text)) for sentence in sentences(trial.language)]


def judge(whisper: Whisper, trial: Trial, clips: Sequence[Attempt]) -> Score:
    rate = trial.voice.model.sample_rate
    return sum((_listen(whisper, each, rate, trial.language) for each in _passages(clips, rate)), Score())


def _passages(clips: Sequence[Attempt], rate: int) -> list[list[Attempt]]:
    passages: list[list[Attempt]] = []
    for clip in clips:
        if not passages or sum(len(each.samples) for each in (*passages[-1], clip)) > PASSAGE_SECONDS * rate:
            passages.append([])
        passages[-1].append(clip)
    return passages


def _listen(whisper: Whisper, passage: list[Attempt], rate: int, language: str) -> Score:
    gap = np.zeros(round(GAP_SECONDS * rate), np.float32)
    samples = np.concatenate([piece for clip in passage for piece in (gap, clip.samples)][1:])
    heard = whisper.transcribe(samples, rate, language)
    result = score(" ".join(clip.said for clip in passage), heard, language)
    # Whisper sometimes skips whole sentences of a passage, which is no fault of the voice's.
    missing = result.length - len(fold(heard, language))
    if (
        len(passage) > 1
        and result.rate < 1
        and missing >= min(len(fold(clip.said, language)) for clip in passage)
    ):
        return sum((_listen(whisper, [clip], rate, language) for clip in passage), Score())
    return result
