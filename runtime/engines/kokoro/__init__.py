"""Kokoro-82M. A voice's arrays are its `style`, and for a mix `british`, its share of that accent."""

from collections.abc import Sequence

import numpy as np

from ...speech import Samples
from ...system.machine import MB
from ...voices.blends import blend_values
from ...voices.voice import Arrays, Voice
from ..family import Ability, Entry, Extra, Family
from ..level import Levelled
from .accent import BRITISH, accent_of, british_share, is_british
from .engine import WORKING_MEMORY, Config, Kokoro, phonemise
from .levels import LEVELS

ABILITIES = frozenset({Ability.MIX})
ENTRY = Entry(
    name="kokoro",
    engine="kokoro",
    about="Kokoro-82M, with many preset voices",
    about_zh="Kokoro-82M，含多个预设音色",
    cost=0.23,
    languages=("en", "zh", "ja", "es", "fr", "it", "pt", "hi"),
    repo="onnx-community/Kokoro-82M-v1.0-ONNX",
    download_bytes=354 * MB,
    disk_bytes=354 * MB,
    memory_bytes=354 * MB + WORKING_MEMORY,
    abilities=ABILITIES,
)


def blend(voices: Sequence[Voice], shares: Samples) -> Arrays:
    return {
        "style": blend_values([voice.arrays()["style"] for voice in voices], shares),
        BRITISH: blend_values([np.array(british_share(voice)) for voice in voices], shares),
    }


FAMILY = Family(
    name="kokoro",
    title="Kokoro",
    maker="hexgrad",
    url="https://huggingface.co/hexgrad/Kokoro-82M",
    create=lambda model, settings: Levelled(Kokoro(model, settings), settings, LEVELS),
    cost=lambda model, settings: ENTRY.cost,
    config=Config,
    entries=(ENTRY,),
    alphabets=frozenset({"ipa", "pinyin"}),
    phonemise=lambda segment, voice: phonemise(segment, british=is_british(voice)),
    reads_kanji=False,
    extra=Extra("kokoro", "rjieba"),
    abilities=lambda model: ABILITIES,
    accent=accent_of,
    voice_arrays=frozenset({"style"}),
    blend=blend,
)
