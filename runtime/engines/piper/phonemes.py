"""A segment in the phonemes of a Piper voice, which are espeak's own."""

import functools
import re
from itertools import groupby

from ...phonemes import espeak, mandarin, words
from ...phonemes.sounds import Phonemes, joined
from ...text import Run, Segment

NO_VOWEL = {"n": "en", "m": "mu", "hm": "hen", "hng": "heng", "ê": "ei"}  # which espeak would spell out


def phonemise(segment: Segment, voice: str) -> Phonemes:
    """espeak's choice among a character's readings is poor, so for Mandarin it gets ours, in pinyin."""
    if not voice.startswith("cmn"):
        return words.phonemise(segment.runs, voice)
    if not mandarin.available():
        runs = [Run(f" {run.pinyin} ", "zh") if run.pinyin else run for run in segment.runs]
        return words.phonemise(runs, voice)
    parts = []
    for is_mandarin, group in groupby(segment.runs, lambda run: run.language == "zh" and not run.ipa):
        if is_mandarin:
            parts += [mandarin.phonemise(run, _syllable, _other, " ") for run in group]
        else:
            parts.append(words.phonemise(list(group), voice))
    return joined(parts)


@functools.cache
def _syllable(syllable: str) -> str:
    letters, tone = syllable[:-1], syllable[-1]
    if letters.endswith("r") and letters != "er":  # the r takes the place of a last n
        return re.sub("[nŋ]$", "", _syllable(letters[:-1] + tone)) + "r"
    if letters.endswith("iong"):  # which espeak knows only as yong
        return _syllable(f"{letters[0]}i1").partition("ˈ")[0] + _syllable(f"yong{tone}")
    return espeak.phonemise(NO_VOWEL.get(letters, letters) + tone, "cmn")[0]


def _other(text: str) -> Phonemes:
    """espeak passes over a mark with no word before it."""
    said = words.phonemise([Run(text, "zh")], "cmn")
    mark = re.search("[,.!?:;]", re.split(r"\w", text.translate(espeak.PLAIN_MARKS).replace("…", ";"))[0])
    return said._replace(text=f"{mark[0]} {said.text.lstrip(words.MARKS)}") if mark else said
