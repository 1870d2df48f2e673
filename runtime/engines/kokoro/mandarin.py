"""Mandarin: pinyin, respelled in the IPA and tone arrows that Kokoro was trained on."""

import re

import regex

from . import english, pinyin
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
PIECES = regex.compile(
    r"(?P<han>\p{Han}+)|(?P<latin>[\p{Latin}\d]+(?:[ '’-][\p{Latin}\d]+)*|[α-ωΑ-Ω])|\p{L}+|.", regex.S
)


def phonemise(text: str) -> tuple[str, list[str]]:
    """The phonemes, with a space after each word, and what could not be read."""
    parts: list[str] = []
    unread: list[str] = []
    for piece in PIECES.finditer(text):
        if piece["han"]:
            for word in pinyin.read(piece[0]):
                parts.append("".join(map(syllable_ipa, filter(None, word.syllables))))
                unread += [han for han, said in zip(word.text, word.syllables, strict=True) if not said]
        elif piece["latin"]:
            phonemes, missed = english.phonemise(piece[0])
            parts.append(phonemes)
            unread += missed
        elif mark := mark_for(piece[0][0]):
            parts.append(mark)
        else:
            unread.append(piece[0])
    return " ".join(parts), unread


def from_pinyin(syllables: str) -> tuple[str, list[str]]:
    """The same for one word in pinyin, with the tones as they are given."""
    phonemes, unread = "", []
    for syllable in syllables.split():
        try:
            phonemes += syllable_ipa(syllable)
        except KeyError:
            unread.append(syllable)
    return phonemes, unread


def syllable_ipa(syllable: str) -> str:
    """As in "zhuang4" to "ꭧwa↘ŋ": the tone follows the vowel."""
    letters, tone = syllable[:-1], TONES[syllable[-1]]
    ipa = INTERJECTIONS.get(letters) or _toneless_ipa(letters)
    return ipa[:-1] + tone + ipa[-1] if ipa[-1] in "mnŋ" else ipa + tone


def _toneless_ipa(letters: str) -> str:
    for old, new in SPELLINGS:
        letters = re.sub(old, new, letters)
    initial = max((each for each in INITIALS if letters.startswith(each)), key=len)
    final = letters.removeprefix(initial)
    return INITIALS[initial] + ("ɨ" if final == "i" and initial.startswith(tuple("zcsr")) else FINALS[final])
