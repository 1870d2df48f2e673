"""Mandarin: pinyin, respelled in the IPA and tone arrows that Kokoro was trained on."""

import re

import regex

from ...phonemes import mandarin
from ...phonemes.sounds import Phonemes, joined
from ...text import Run
from . import english
from .marks import mark_for

INITIALS = {
    "b": "p", "p": "pʰ", "m": "m", "f": "f", "d": "t", "t": "tʰ", "n": "n", "l": "l",
    "g": "k", "k": "kʰ", "h": "x", "j": "ʨ", "q": "ʨʰ", "x": "ɕ",
    "zh": "ꭧ", "ch": "ꭧʰ", "sh": "ʂ", "r": "ɻ", "z": "ʦ", "c": "ʦʰ", "s": "s", "": "",
}  # fmt: skip
FINALS = {
    "a": "a", "ai": "ai", "ao": "au", "an": "an", "ang": "aŋ",
    "e": "ɤ", "ei": "ei", "en": "ən", "eng": "əŋ", "er": "ɚ", "ê": "ɛ",
    "o": "wo", "ou": "ou", "ong": "ʊŋ",
    "i": "i", "ia": "ja", "iao": "jau", "ian": "jɛn", "iang": "jaŋ", "ie": "je", "io": "jɔ", "iu": "jou",
    "in": "in", "ing": "iŋ", "iong": "jʊŋ",
    "u": "u", "ua": "wa", "uai": "wai", "uan": "wan", "uang": "waŋ", "ui": "wei", "uo": "wo",
    "un": "wən", "ueng": "wəŋ", "uong": "wʊŋ",
    "v": "y", "ve": "ɥe", "van": "ɥɛn", "vn": "yn",
}  # fmt: skip
INTERJECTIONS = {"o": "ɔ", "n": "ən", "ng": "əŋ", "m": "əm", "hm": "xəm", "hng": "xəŋ"}
TONES = {"1": "→", "2": "↗", "3": "↓", "4": "↘", "5": ""}
# Pinyin's spelling rules, undone in order.
SPELLINGS = (
    ("^yu", "v"),
    ("(?<=[jqx])u", "v"),
    ("^you", "iu"),
    ("^yi?", "i"),
    ("^wei", "ui"),
    ("^wen$", "un"),
    ("^wu?", "u"),
)
PIECES = regex.compile(r"(?P<latin>[\p{Latin}\d]+(?:[ '’-][\p{Latin}\d]+)*|[α-ωΑ-Ω])|\p{L}+|.", regex.S)


def phonemise(run: Run) -> Phonemes:
    return mandarin.phonemise(run, syllable_ipa, _other)


def _other(text: str) -> Phonemes:
    parts = []
    for piece in PIECES.finditer(text):
        mark = mark_for(piece[0][0])
        latin = piece["latin"] and english.phonemise([Run(piece[0], "en")])
        parts.append(latin or Phonemes(mark or "", [], [] if mark else [piece[0]]))
    return joined(parts)


def syllable_ipa(syllable: str) -> str:
    """As in "zhuang4" to "ꭧwa↘ŋ": the tone follows the vowel."""
    letters, tone = syllable[:-1], TONES[syllable[-1]]
    if letters.endswith("r") and letters != "er":  # the r takes the place of a last n or i
        stem = INTERJECTIONS.get(letters[:-1]) or _toneless_ipa(letters[:-1])
        return re.sub("(?<=[aeə])i$|[nŋ]$", "", stem.replace("ɛn", "an")) + tone + "ɻ"
    ipa = INTERJECTIONS.get(letters) or _toneless_ipa(letters)
    return ipa[:-1] + tone + ipa[-1] if ipa[-1] in "mnŋ" else ipa + tone


def _toneless_ipa(letters: str) -> str:
    for old, new in SPELLINGS:
        letters = re.sub(old, new, letters)
    initial = max((each for each in INITIALS if letters.startswith(each)), key=len)
    final = letters.removeprefix(initial)
    return INITIALS[initial] + ("ɨ" if final == "i" and initial.startswith(tuple("zcsr")) else FINALS[final])
