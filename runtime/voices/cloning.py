"""From a clip to a voice, by a model's family."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from .. import catalogue, families
from ..audio.decode import Clip
from ..engines.family import Ability, Cloning, Enrolment, Graphs
from ..errors import BadInput, Busy, Cancelled, NoVoice, TooLarge
from ..messages import Message
from ..models import Model
from ..request import check_unicode
from ..synthesizer import Synthesizer
from ..system import machine
from ..text import Segment, normalise_language
from ..text.language import NOT_LATIN
from ..text.spell.latin import identify
from .cast import check_kanji
from .saved import check_gender, revision
from .voice import Arrays, Made, Voice

SHORTEST, ADVISED, LONGEST = 1.0, 3.0, 30.0  # seconds; the speech tokenizer takes no more
LEAST_SOUND = 0.5  # seconds above SILENCE
SILENCE = 10 ** (-60 / 20)
MAX_TRANSCRIPT = 1000  # characters: twice what a quick speaker says in 30 s
MOST_WAITING = 32
CLEAR_RATE = 16_000

_turn = threading.Lock()
_places = threading.BoundedSemaphore(MOST_WAITING)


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
    cloning = target.family.cloning
    assert cloning
    with _one_at_a_time():
        check_open(synthesizer)
        clip = recording(LONGEST)
        warnings = _judge(clip) + unless_trained(synthesizer, target)
        folder = graphs(cloning.graphs) if cloning.graphs else None
        threads = machine.threads_for(synthesizer.settings.threads)
        arrays = _enrol(Enrolment(target, clip, words, folder, threads), cloning, synthesizer)
    return Made(Voice(target, name, language, gender, "clone", revision(arrays), arrays.copy), warnings)


def cloning_models(synthesizer: Synthesizer, name: str | None) -> list[Model]:
    """The model of this name, or else all that can clone, the fittest first."""
    models = [synthesizer.models.get(name)] if name else synthesizer.models.usable()
    if able := [model for model in models if Ability.CLONE in model.abilities]:
        return sorted(able, key=_unfitness)
    cause = f"{name} cannot clone a voice" if name else "No installed model can clone a voice"
    if other := next((each for each in synthesizer.models.usable() if Ability.CLONE in each.abilities), None):
        raise NoVoice(
            Message(f"{cause}. Choose one that can, such as {other.name}.", "cannot_clone", other=other.name),
            field="model",
        )
    remedy = catalogue.advice(synthesizer.models, ability=Ability.CLONE)
    raise NoVoice(Message(f"{cause}. Run: {remedy}", "cannot_clone", **remedy.values), field="model")


def unless_trained(synthesizer: Synthesizer, model: Model) -> list[str]:
    if _is_trained(model):
        return []
    best = cloning_models(synthesizer, None)[0]
    command = catalogue.advice(synthesizer.models, ability=Ability.CLONE)
    remedy = f"clone onto {best.name}." if _is_trained(best) else f"install one that was: {command}"
    values = {"other": best.name} if _is_trained(best) else command.values
    warning = f"Cloned onto {model.name}, which was not trained for cloning. For a closer likeness, {remedy}"
    return [Message(warning, "not_trained", name=model.name, **values)]


def check_language(tag: str | None, model: Model) -> str:
    """A speaker's language; empty if it is not known."""
    language = normalise_language(tag or "auto", others=set(model.languages))
    return "" if language == "auto" else language


def check_open(synthesizer: Synthesizer) -> None:
    if synthesizer.scheduler.closed:
        raise Cancelled("The server is stopping.")


def _is_trained(model: Model) -> bool:
    return model.family.cloning is not None and model.family.cloning.trained(model)


def _unfitness(model: Model) -> tuple[int, ...]:
    return not _is_trained(model), families.NAMES.index(model.engine), Ability.INSTRUCT in model.abilities


def _judge(clip: Clip) -> list[str]:
    """Refuse a clip that cannot make a voice, and warn of one that will make a poor one."""
    if clip.duration < SHORTEST:
        raise BadInput(
            Message(
                f"The clip is too short: {clip.duration:.2f} seconds. Record {ADVISED:g} to {LONGEST:g}.",
                "clip_too_short",
                least=ADVISED,
                most=LONGEST,
            ),
            field="clip",
        )
    hop = clip.rate // 50
    loudness = clip.samples[: len(clip.samples) // hop * hop].reshape(-1, hop).std(axis=1)
    sounding = np.count_nonzero(loudness > SILENCE) / 50
    if sounding < LEAST_SOUND:
        but = f" but for {sounding:.2f} seconds" if sounding else ""
        raise BadInput(
            Message(f"The clip is silent{but}. Check the microphone, and record again.", "clip_silent"),
            field="clip",
        )
    warnings: list[str] = []
    if clip.duration < ADVISED:
        warnings.append(
            Message(
                f"The clip is short. One of {ADVISED:g} seconds or more gives a closer likeness.",
                "clip_short",
                least=ADVISED,
            )
        )
    if clip.rate < CLEAR_RATE:
        warnings.append(
            Message(
                f"The clip was recorded at {clip.rate:,} Hz, so the voice will sound muffled.",
                "clip_muffled",
                rate=clip.rate,
            )
        )
    return warnings


def _read_transcript(synthesizer: Synthesizer, transcript: str, language: str) -> Segment:
    """Its words, spelled out like the text that will follow them, in the language of most of them."""
    from ..text.reader import Options, read

    check_unicode(transcript, "transcript")
    if len(transcript) > MAX_TRANSCRIPT:
        raise TooLarge(
            Message(
                f"The transcript may have at most {MAX_TRANSCRIPT:,} characters.",
                "transcript_too_long",
                most=MAX_TRANSCRIPT,
            ),
            field="transcript",
        )
    # A clip has one speaker, so a sentence that is too short to tell follows the whole.
    known = frozenset(code for entry in catalogue.entries() for code in entry.languages) - NOT_LATIN
    hint = identify(transcript, "en", known)
    reading = read([transcript], language or "auto", synthesizer.lexicon, hint, Options(detected=known))
    segments = [segment for segment in reading if segment.runs]
    if not segments:
        raise BadInput(
            Message("The transcript holds no words. Give the clip's words, or none.", "transcript_empty"),
            field="transcript",
        )
    longest = max(segments, key=lambda segment: len(segment.text.encode()))
    return replace(reduce(Segment.followed_by, segments), language=longest.language)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        raise Busy("Too many clips are waiting to be cloned. Try again shortly.")
    try:
        with _turn:
            yield
    finally:
        _places.release()


def _fingerprint(enrolment: Enrolment, *_: object) -> Hashable:
    model, clip, transcript, graphs, _threads = enrolment
    sound = hashlib.sha256(clip.samples.tobytes()).digest()
    return model, sound, clip.rate, transcript, graphs, graphs and graphs.stat().st_mtime_ns


# The official clients send the same clip with every sentence, and each enrolment loads large graphs.
@cached(LRUCache(8), key=_fingerprint)
def _enrol(enrolment: Enrolment, cloning: Cloning, synthesizer: Synthesizer) -> Arrays:
    return synthesizer.scheduler.run(enrolment.model, cloning.memory, cloning.enrol(enrolment))
