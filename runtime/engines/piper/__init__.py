"""Piper: small, quick voices of one language each."""

import re

from ...system.machine import MB
from ..family import Entry, Extra, Family
from .engine import WORKING_MEMORY, Piper

REPO = "rhasspy/piper-voices"
VOICE_NAME = re.compile(
    r"(?P<locale>(?P<family>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>x_low|low|medium|high)"
)


def entry(name: str, about: str = "A Piper voice", size: int = 0) -> Entry | None:
    if not (parts := VOICE_NAME.fullmatch(name)):
        return None
    return Entry(name, "piper", about, (parts["family"],), REPO, size, size, size and size + WORKING_MEMORY)


LISTED = (
    entry("en_US-ljspeech-medium", "Piper: a woman's voice, American", 64 * MB),
    entry("en_US-john-medium", "Piper: a man's voice, American", 64 * MB),
    entry("en_GB-cori-high", "Piper: a woman's voice, British", 114 * MB),
    entry("zh_CN-huayan-medium", "Piper: a woman's voice, Mandarin", 63 * MB),
)

FAMILY = Family(
    name="piper",
    title="Piper",
    maker="Piper",
    url="https://github.com/OHF-Voice/piper1-gpl",
    create=Piper,
    cost=lambda model, settings: 0.04,
    entries=tuple(filter(None, LISTED)),
    unlisted=entry,
    unlisted_about="any other Piper voice that uses espeak, such as de_DE-thorsten-medium",
    extra=Extra("espeak", "piper"),
)
