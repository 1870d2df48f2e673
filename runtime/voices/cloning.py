"""From a clip to a voice, by a model's family."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from .. import catalogue, families
from ..audio.decode import Clip
from ..engines.family import Ability, Cloning, Enrolment, Graphs
from ..errors import BadInput, NoVoice, TooLarge
from ..families import abilities_of, family_of
from ..messages import Message
from ..model import Model
from ..synthesizer import Synthesizer
from ..system import machine
from ..text import Segment, normalise_language
from ..text.language import NOT_LATIN
from ..text.latin import identify
from ..threads import check_cancelled
from ..validation import check_unicode
from .cast import check_kanji
from .saved import check_gender, revision
from .voice import Arrays, Made, Voice

SHORTEST, ADVISED, LONGEST = 1.0, 3.0, 30.0  # seconds; the speech tokenizer takes no more
MIN_SOUND = 0.5  # seconds above SILENCE
SILENCE = 10 ** (-60 / 20)
MAX_TRANSCRIPT = 1000  # characters: twice what a quick speaker says in 30 s
CLEAR_RATE = 16_000


def clone(
    synthesizer: Synthesizer,
    name: str,
    recording: Callable[[float], Clip],
    graphs: Callable[[Graphs], Path],
    *,
    transcript: str | None = None,
    language: str | None = None,
    gender: str | None = None,
    model: str | None = None,
) -> Made:
    """Zero-shot with a transcript, else cross-lingual.

    `recording(max_seconds)` decodes the clip, and `graphs` finds or fetches a family's graphs. Both are
    called late, so that a caller who waits holds no audio and a mistake costs no download.
    """
    target = cloning_models(synthesizer, model)[0]
    gender, language = check_gender(gender), check_language(language, target)
    words = None
    if transcript and transcript.strip():
        words = _read_transcript(synthesizer, transcript, language)
        check_kanji(words, target)
        language = language or (words.language if words.language in target.languages else "")
    cloning = family_of(target).cloning
    assert cloning
    clip = recording(LONGEST)
    warnings = _judge(clip) + unless_trained(synthesizer, target)
    folder = graphs(cloning.graphs) if cloning.graphs else None
    threads = machine.threads_for(synthesizer.settings.threads)
    arrays = _enrol(Enrolment(target, clip, words, folder, threads), cloning, synthesizer)
    return Made(Voice(target, name, language, gender, "clone", revision(arrays), arrays.copy), warnings)


def cloning_models(synthesizer: Synthesizer, name: str | None) -> list[Model]:
    """The model of this name, or else all that can clone, the fittest first."""
    models = [synthesizer.models.get(name)] if name else synthesizer.models.usable()
    if able := [model for model in models if Ability.CLONE in abilities_of(model)]:
        return sorted(able, key=_unfitness)
    code = "model_cannot_clone" if name else "cannot_clone"
    if other := next(
        (each for each in synthesizer.models.usable() if Ability.CLONE in abilities_of(each)), None
    ):
        raise NoVoice(code, name=name or "", other=other.name, field="model")
    remedy = catalogue.advice(synthesizer.models, ability=Ability.CLONE)
    raise NoVoice(code, name=name or "", field="model", **remedy)


def unless_trained(synthesizer: Synthesizer, model: Model) -> list[Message]:
    if _is_trained(model):
        return []
    best = cloning_models(synthesizer, None)[0]
    remedy = catalogue.advice(synthesizer.models, ability=Ability.CLONE)
    values = {"other": best.name} if _is_trained(best) else remedy
    return [Message("not_trained", name=model.name, **values)]


def check_language(tag: str | None, model: Model) -> str:
    """A speaker's language; empty if it is not known."""
    language = normalise_language(tag or "auto", others=set(model.languages))
    return "" if language == "auto" else language


def _is_trained(model: Model) -> bool:
    return (cloning := family_of(model).cloning) is not None and cloning.trained(model)


def _unfitness(model: Model) -> tuple[int, ...]:
    return not _is_trained(model), families.NAMES.index(model.engine), Ability.INSTRUCT in abilities_of(model)


def _judge(clip: Clip) -> list[Message]:
    """Refuse a clip that cannot make a voice, and warn of one that will make a poor one."""
    if clip.duration < SHORTEST:
        raise BadInput("clip_too_short", least=ADVISED, most=LONGEST, duration=clip.duration, field="clip")
    hop = clip.rate // 50
    loudness = clip.samples[: len(clip.samples) // hop * hop].reshape(-1, hop).std(axis=1)
    sounding = np.count_nonzero(loudness > SILENCE) / 50
    if sounding < MIN_SOUND:
        raise BadInput("clip_silent", field="clip")
    warnings: list[Message] = []
    if clip.duration < ADVISED:
        warnings.append(Message("clip_short", least=ADVISED))
    if clip.rate < CLEAR_RATE:
        warnings.append(Message("clip_muffled", rate=clip.rate))
    return warnings


def _read_transcript(synthesizer: Synthesizer, transcript: str, language: str) -> Segment:
    """Its words, spelled out like the text that will follow them, in the language of most of them."""
    from ..text.reader import ReadingOptions, read

    check_unicode(transcript, "transcript")
    if len(transcript) > MAX_TRANSCRIPT:
        raise TooLarge("transcript_too_long", most=MAX_TRANSCRIPT, field="transcript")
    # A clip has one speaker, so a sentence that is too short to tell follows the whole.
    known = frozenset(code for entry in catalogue.entries() for code in entry.languages) - NOT_LATIN
    hint = identify(transcript, "en", known)
    reading = read(
        [transcript], language or "auto", synthesizer.lexicon, hint, ReadingOptions(detected=known)
    )
    segments = [segment for segment in reading if segment.runs]
    if not segments:
        raise BadInput("transcript_empty", field="transcript")
    longest = max(segments, key=lambda segment: len(segment.text.encode()))
    return replace(reduce(Segment.followed_by, segments), language=longest.language)


def _fingerprint(enrolment: Enrolment, *_: object) -> Hashable:
    model, clip, transcript, graphs, _threads = enrolment
    sound = hashlib.sha256(clip.samples.tobytes()).digest()
    return model, sound, clip.rate, transcript, graphs, graphs and graphs.stat().st_mtime_ns


# The official clients send the same clip with every sentence, and each enrolment loads large graphs.
_enrolling = threading.Lock()


@cached(LRUCache(8), key=_fingerprint, condition=threading.Condition())
def _enrol(enrolment: Enrolment, cloning: Cloning, synthesizer: Synthesizer) -> Arrays:
    while not _enrolling.acquire(timeout=0.1):  # an idle lane would start beside another, with its own graph
        check_cancelled()
    try:
        return synthesizer.scheduler.run(enrolment.model, cloning.memory, cloning.enrol(enrolment))
    finally:
        _enrolling.release()
