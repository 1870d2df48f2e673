"""What a finished row was made from. Ledgers hold it, so its definition is part of their format.

It is taken after reading and choosing voices, so a new voice or lexicon entry changes only the rows that it
touches. A field that format 1 lacked counts only where it is not at its default: rows that do not use it
keep their fingerprints. For the same reason a paragraph's pause counts only if it is not the usual one.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import MISSING, fields
from typing import Any

from ...runtime.engines import Utterance
from ...runtime.text import Segment

RUN = ("text", "language", "written")
SEGMENT = ("runs", "language", "source", "tagged", "pause")
UTTERANCE = ("segment", "voice", "speed", "seed", "options")
OPTIONS = {"instruct": "", "steps": 0, "guidance": 0.0, "first_chunk": 0}
USUAL_PARAGRAPH_PAUSE = 0.5  # seconds


def fingerprint_of(utterances: Sequence[Utterance], sample_rate: int, format: str, rate: int) -> str:
    sentences = [
        (_of_utterance(utterance), utterance.segment.source)
        for utterance in utterances
        if not _is_usual_pause(utterance.segment)
    ]
    return _digest(ascii((format, sample_rate, rate, sentences)))


def _is_usual_pause(segment: Segment) -> bool:
    return bool(segment.paragraphs) and segment.pause == segment.paragraphs * USUAL_PARAGRAPH_PAUSE


def _of_utterance(utterance: Utterance) -> str:
    voice = utterance.voice
    rest = {
        "voice": (voice.model.revision, voice.name, voice.revision),
        "speed": utterance.speed,
        "seed": utterance.seed,
        **OPTIONS,
        **(_chosen(utterance.options, ()) if utterance.options else {}),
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
