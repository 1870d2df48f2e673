"""Which of espeak's phonemes belong to which word.

espeak does not say, and it joins some words and parts others. So each word is put through it alone, and the
result is looked for in that of the whole sentence.
"""

import functools
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
import regex

from ..text import Run
from ..text.spans import Aligned, Span
from . import espeak, heteronyms
from .exact import with_ipa
from .sounds import Phonemes, Sound

WORD = regex.compile(r"[\w\p{S}%&@](?:[^\s—…]*[\w\p{S}%&@])?")
PART = regex.compile(r"[\w'’]+")
TOKEN = regex.compile(r"[^\s,.!?;:](?:[^\s,!?;:]*[^\s,.!?;:])?")  # of phonemes
MARKS = " ,.!?;:"


def phonemise(runs: Sequence[Run], voice: str) -> Phonemes:
    plain = "".join(run.text for run in runs)
    words, exact = _words(runs, voice)
    text = Aligned.of(plain).replaced(exact)
    readings = {}
    if voice.startswith("en"):
        from .english import respelled  # so that start-up compiles no patterns

        text = respelled(text)
        given = {at for start, end, _ in exact for at in range(start, end)}
        readings = {start: reading for start, reading in heteronyms.chosen(plain) if start not in given}
        words = [part for word in words for part in _parts(plain, *word, readings)]
    whole, unread = espeak.phonemise(text.text, voice)
    alone = [_alone(text.text[text.offset(start) : text.offset(end)], voice) for start, end in words]
    sounds = [
        Sound(plain[start:end], each)
        for (start, end), each in zip(words, _divided(whole, alone), strict=True)
    ]
    mended = [
        _read_as(sound, reading, voice) if (reading := readings.get(start)) else sound
        for sound, (start, _) in zip(sounds, words, strict=True)
    ]
    return Phonemes(whole, sounds, unread).with_words(mended)


def _words(runs: Sequence[Run], voice: str) -> tuple[list[tuple[int, int]], list[Span[str]]]:
    """Where the words are, and the sounds that were given for any of them."""
    words, exact, at = [], [], 0
    for run in runs:
        if run.ipa:
            exact.append(Span(at, at + len(run.text), with_ipa(run, voice)))
        found = [(0, len(run.text))] if run.ipa else [word.span() for word in WORD.finditer(run.text)]
        words += [(at + start, at + end) for start, end in found]
        at += len(run.text)
    return words, exact


def _parts(
    text: str, start: int, end: int, heteronyms: dict[int, heteronyms.Reading]
) -> Iterator[tuple[int, int]]:
    """A compound such as "read-only" is taken apart if it holds a heteronym."""
    parts = [part.span() for part in PART.finditer(text, start, end)]
    yield from parts if any(at in heteronyms for at, _ in parts) else [(start, end)]


def _read_as(sound: Sound, reading: heteronyms.Reading, voice: str) -> Sound:
    british = not voice.startswith("en-us")
    listed = heteronyms.readings().get(sound.text.lower())
    if not listed or not sound.phonemes:
        return sound
    others = (f"/{each.ipa(british=british)}/" for each in listed if each.sounds != reading.sounds)
    return sound._replace(phonemes=reading.ipa(british=british), others=tuple(dict.fromkeys(others)))


@functools.lru_cache(maxsize=4096)
def _alone(word: str, voice: str) -> str:
    return espeak.phonemise(word, voice)[0].strip(MARKS)


def _divided(whole: str, alone: list[str]) -> list[str]:
    """`whole`, cut into the parts that are most like the words said alone."""
    tokens = TOKEN.findall(whole)
    if len(tokens) == len(alone) and all(map(TOKEN.fullmatch, alone)):
        return tokens
    joined = " ".join(alone)
    blocks = SequenceMatcher(None, joined, whole, autojunk=False).get_matching_blocks()
    anchors = [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    here, there = zip((-1, -1), *anchors, (len(joined), len(whole)), strict=True)
    gaps = np.interp(np.cumsum([len(word) + 1 for word in alone[:-1]]) - 1, here, there)
    cuts = [0, *np.ceil(gaps).astype(int), len(whole)]
    return [whole[start:end].strip(MARKS) for start, end in pairwise(cuts)][: len(alone)]
