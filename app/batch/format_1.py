"""Migrating the fingerprints of a format 1 ledger. They are hashes, so each is renewed when its row is read.

Format 1 hashed a dataclass's repr, with its later fields only where they were not at their defaults. It left
out a paragraph's pause of the usual length, so the audio itself has to show that the pauses are still right.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, fields
from itertools import pairwise
from typing import Any

from ...runtime.audio.cues import LONGEST_SECONDS, Cue
from ...runtime.engines import Utterance
from ...runtime.text import Segment
from .ledger import PAUSED, UNPAUSED, Ledger

RUN = ("text", "language", "written", "origins")
SEGMENT = ("runs", "language", "source", "tagged", "pause")
UTTERANCE = ("segment", "voice", "speed", "seed", "options")
OPTIONS = {"instruct": "", "steps": 0, "guidance": 0.0, "first_chunk": 0}
USUAL_PARAGRAPH_PAUSE = 0.5  # seconds
TOLERANCE = 0.01  # seconds


def renew(ledger: Ledger, fingerprint: str, utterances: Sequence[Utterance], *form: Any) -> None:
    """Give `fingerprint` to the old records of this row. `form` is the rest of what it was taken of."""
    # A model with no fitted solvers never had its clips cut short, and its rows do not say that they were.
    for old in {_fingerprint(utterances, unsaid, *form) for unsaid in ((), ("short_clip",))}:
        ledger.refingerprint(UNPAUSED + old, fingerprint, lambda audio: True)
        ledger.refingerprint(PAUSED + old, fingerprint, lambda audio: _has_pauses(audio.cues, utterances))


def _has_pauses(cues: Sequence[Cue], utterances: Sequence[Utterance]) -> bool:
    """Whether the gaps between the cues are the text's pauses. Places are counts of letters."""
    pauses, place = {}, 0
    for segment in (each.segment for each in utterances):
        place += _letters(segment.source)
        pauses[place] = segment.pause
    return all(
        shortened or math.isclose(gap, pauses.get(place, 0), abs_tol=TOLERANCE)
        for place, gap, shortened in _gaps(cues)
    )


def _gaps(cues: Sequence[Cue]) -> Iterator[tuple[int, float, bool]]:
    """After each cue but the last: the place, the seconds, and whether the cue ended before its speech."""
    place = 0
    for cue, following in pairwise(cues):
        place += _letters(cue.text)
        yield place, following.start - cue.end, math.isclose(cue.end - cue.start, LONGEST_SECONDS)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _fingerprint(
    utterances: Sequence[Utterance], unsaid: Sequence[str], sample_rate: int, format: str, rate: int
) -> str:
    sentences = [
        (_of_utterance(utterance, unsaid), utterance.segment.source)
        for utterance in utterances
        if not _is_usual_pause(utterance.segment)
    ]
    return _digest(ascii((format, sample_rate, rate, sentences)))


def _is_usual_pause(segment: Segment) -> bool:
    return bool(segment.paragraphs) and segment.pause == segment.paragraphs * USUAL_PARAGRAPH_PAUSE


def _of_utterance(utterance: Utterance, unsaid: Sequence[str]) -> str:
    voice = utterance.voice
    rest = {
        "voice": (voice.model.revision, voice.name, voice.revision),
        "speed": utterance.speed,
        "seed": utterance.seed,
        **OPTIONS,
        **(_chosen(utterance.options, unsaid) if utterance.options else {}),
        **_chosen(utterance, UTTERANCE),
    }
    return _digest(f"(1, {{'segment': {_of_segment(utterance.segment)}, {ascii(rest)[1:]})")


def _of_segment(segment: Segment) -> str:
    runs = [
        f"Run(text={run.text!a}, language={run.language!a}, written={run.written!a}{_later(run, RUN)})"
        for run in segment.runs
    ]
    return (
        f"Segment(runs=({', '.join(runs)}{',' * (len(runs) == 1)}), language={segment.language!a}, "
        f"source='', tagged={segment.tagged!a}, pause={segment.pause!a}{_later(segment, SEGMENT)})"
    )


def _later(value: Any, first: Sequence[str]) -> str:
    return "".join(f", {name}={each!a}" for name, each in _chosen(value, first).items())


def _chosen(value: Any, but: Sequence[str]) -> dict[str, object]:
    """A dataclass's fields that are not at a default."""
    return {
        field.name: getattr(value, field.name)
        for field in fields(value)
        if field.name not in but and (field.default is MISSING or getattr(value, field.name) != field.default)
    }


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
