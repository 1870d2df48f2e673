"""Blending voices by weight."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..engines.kokoro.accent import BRITISH, british_share
from ..errors import BadInput
from ..speech import Samples
from ..synthesizer import Synthesizer
from .saved import REQUIRED, check_gender, revision
from .voice import Made, Voice

MOST_VOICES = 32


def mix(synthesizer: Synthesizer, name: str, weights: Mapping[str, float], gender: str | None = None) -> Made:
    """Weights are relative. The heaviest voice gives the language; the heaviest but for clones, the model."""
    for part, weight in weights.items():
        if not 0 <= weight < math.inf:
            raise BadInput(f"The weight of {part[:100]!r} must be a number of 0 or more.", field="voices")
    heaviest_first = sorted((part for part in weights if weights[part]), key=lambda part: -weights[part])
    if not 2 <= len(heaviest_first) <= MOST_VOICES:
        raise BadInput(f"A mix takes 2 to {MOST_VOICES} voices with weights above 0.", field="voices")
    voices = [synthesizer.voice(part) for part in heaviest_first]
    shares = np.array([weights[part] / weights[heaviest_first[0]] for part in heaviest_first])
    engine = _common_engine(voices)
    blend = _blend_directions if engine == "cosyvoice" else _blend_values
    parts = [voice.arrays() for voice in voices]
    arrays = {key: blend([part[key] for part in parts], shares / shares.sum()) for key in REQUIRED[engine]}
    if engine == "kokoro":
        arrays[BRITISH] = _blend_values([np.array(british_share(voice)) for voice in voices], shares)
    genders = {voice.gender for voice in voices}
    gender = check_gender(gender) or (genders.pop() if len(genders) == 1 else None)
    model = min(voices, key=lambda voice: voice.kind == "clone").model
    warnings = [
        f"A mix takes only the speaker vector of the clone {voice.name!r}, so it will be less like the clip."
        for voice in voices
        if voice.kind == "clone"
    ]
    return Made(
        Voice(model, name, voices[0].language, gender, "mix", revision(arrays), arrays.copy), warnings
    )


def _common_engine(voices: Sequence[Voice]) -> str:
    first = voices[0]
    for voice in voices:
        if voice.model.engine not in REQUIRED:
            raise BadInput(
                f"{voice.id} cannot be mixed: only CosyVoice and Kokoro voices can.", field="voices"
            )
        if voice.model.engine != first.model.engine:
            raise BadInput(
                f"{first.id} and {voice.id} cannot be mixed: one is CosyVoice's and the other Kokoro's.",
                field="voices",
            )
    return first.model.engine


def _blend_values(arrays: Sequence[Samples], shares: Samples) -> Samples:
    if len({array.shape for array in arrays}) > 1:
        raise BadInput(
            "These voices cannot be mixed: they were made for models of different sizes.", field="voices"
        )
    return np.asarray(np.average(arrays, axis=0, weights=shares), np.float32)


def _blend_directions(vectors: Sequence[Samples], shares: Samples) -> Samples:
    """CosyVoice hears only a vector's direction, so a longer one must not count for more."""
    blend = _blend_values([vector / np.linalg.norm(vector) for vector in vectors], shares)
    if not (length := np.linalg.norm(blend)) > 1e-3:
        raise BadInput("At these weights the voices cancel each other out.", field="voices")
    return np.asarray(blend / length, np.float32)
