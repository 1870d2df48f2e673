"""Blending voices by weight."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..engines.family import Ability
from ..errors import BadInput
from ..messages import Message
from ..speech import Samples
from ..synthesizer import Synthesizer
from .saved import check_gender, revision
from .voice import Arrays, Made, Voice

MOST_VOICES = 32


def mix(synthesizer: Synthesizer, name: str, weights: Mapping[str, float], gender: str | None = None) -> Made:
    """Weights are relative. The heaviest voice gives the language; the heaviest but for clones, the model."""
    for part, weight in weights.items():
        if not 0 <= weight < math.inf:
            raise BadInput(f"The weight of {part[:100]!r} must be a number of 0 or more.", field="voices")
    heaviest_first = sorted((part for part in weights if weights[part]), key=lambda part: -weights[part])
    if not 2 <= len(heaviest_first) <= MOST_VOICES:
        raise BadInput(
            Message(
                f"A mix takes 2 to {MOST_VOICES} voices with weights above 0.", "mix_count", most=MOST_VOICES
            ),
            field="voices",
        )
    voices = [synthesizer.voice(part) for part in heaviest_first]
    shares = np.array([weights[part] / weights[heaviest_first[0]] for part in heaviest_first])
    arrays = _blend(voices, shares / shares.sum())
    genders = {voice.gender for voice in voices}
    gender = check_gender(gender) or (genders.pop() if len(genders) == 1 else None)
    model = min(voices, key=lambda voice: voice.kind == "clone").model
    warnings: list[str] = [
        Message(
            f"A mix takes only the speaker vector of the clone {voice.name!r},"
            " so it will be less like the clip.",
            "mix_of_clone",
            name=voice.name,
        )
        for voice in voices
        if voice.kind == "clone"
    ]
    return Made(
        Voice(model, name, voices[0].language, gender, "mix", revision(arrays), arrays.copy), warnings
    )


def _blend(voices: Sequence[Voice], shares: Samples) -> Arrays:
    first, family = voices[0], voices[0].model.family
    for voice in voices:
        if Ability.MIX not in voice.model.abilities:
            raise BadInput(
                Message(
                    f"{voice.id} cannot be mixed: {voice.model.name} takes no mixes.",
                    "unmixable",
                    voice=voice.id,
                ),
                field="voices",
            )
        if (other := voice.model.family) is not family:
            raise BadInput(
                Message(
                    f"{first.id} and {voice.id} cannot be mixed: "
                    f"one is {family.title}'s and the other {other.title}'s.",
                    "mix_mismatch",
                ),
                field="voices",
            )
    assert family.blend
    return family.blend(voices, shares)
