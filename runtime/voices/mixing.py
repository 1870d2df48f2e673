"""Blending voices by weight."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..engines.family import Ability
from ..errors import BadInput
from ..families import abilities_of, family_of
from ..messages import Message
from ..speech import Samples
from ..synthesizer import Synthesizer
from .saved import check_gender, revision
from .voice import Arrays, Made, Voice

MAX_VOICES = 32


def mix(synthesizer: Synthesizer, name: str, weights: Mapping[str, float], gender: str | None = None) -> Made:
    """Weights are relative. The heaviest voice gives the language; the heaviest but for clones, the model."""
    for part, weight in weights.items():
        if not 0 <= weight < math.inf:
            raise BadInput("negative_weight", part=part[:100], field="voices")
    heaviest_first = sorted((part for part in weights if weights[part]), key=lambda part: -weights[part])
    if not 2 <= len(heaviest_first) <= MAX_VOICES:
        raise BadInput("mix_count", most=MAX_VOICES, field="voices")
    voices = [synthesizer.voice(part) for part in heaviest_first]
    shares = np.array([weights[part] / weights[heaviest_first[0]] for part in heaviest_first])
    arrays = _blend(voices, shares / shares.sum())
    genders = {voice.gender for voice in voices}
    gender = check_gender(gender) or (genders.pop() if len(genders) == 1 else None)
    model = min(voices, key=lambda voice: voice.kind == "clone").model
    warnings: list[Message] = [
        Message("mix_of_clone", name=voice.name) for voice in voices if voice.kind == "clone"
    ]
    return Made(
        Voice(model, name, voices[0].language, gender, "mix", revision(arrays), arrays.copy), warnings
    )


def _blend(voices: Sequence[Voice], shares: Samples) -> Arrays:
    first, family = voices[0], family_of(voices[0].model)
    for voice in voices:
        if Ability.MIX not in abilities_of(voice.model):
            raise BadInput("unmixable", voice=voice.id, name=voice.model.name, field="voices")
        if (other := family_of(voice.model)) is not family:
            raise BadInput(
                "mix_families",
                voice=first.id,
                second=voice.id,
                family=family.title,
                second_family=other.title,
                field="voices",
            )
    assert family.blend
    return family.blend(voices, shares)
