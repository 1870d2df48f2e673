"""What a finished row was made from. Ledgers hold it, so its definition is part of their format."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict

from ...runtime.engines import Utterance


def fingerprint_of(utterances: Sequence[Utterance], sample_rate: int, format: str, rate: int) -> str:
    """The hash of every sentence and pause as it was read, and of the file's form.

    It is taken after reading and choosing voices, so a new voice or lexicon entry changes only the rows that
    it touches. Fields that are empty or zero are left out, so a new one changes only the rows that use it.
    """
    described = [format, sample_rate, rate, [_described(utterance) for utterance in utterances]]
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()


def _described(utterance: Utterance) -> dict[str, object]:
    voice, options = utterance.voice, utterance.options
    return {
        "segment": asdict(utterance.segment, dict_factory=_filled),
        "voice": [voice.model.revision, voice.name, voice.revision],
        "speed": utterance.speed,
        "seed": utterance.seed,
        "options": asdict(options, dict_factory=_filled) if options else {},
    }


def _filled(fields: list[tuple[str, object]]) -> dict[str, object]:
    """A whole number and its float are one value."""
    return {
        name: float(value) if isinstance(value, int) else value
        for name, value in fields
        if value and name != "origins"
    }
