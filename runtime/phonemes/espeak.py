"""Text to IPA with espeak-ng. This is the only module that touches its package, which is under the GPL."""

import functools
import threading
import unicodedata
from os.path import commonprefix
from typing import Any

import regex

from ..errors import Unavailable, import_extra
from .exact import CLOSE, EXACT, OPEN

# Every voice reads Latin letters. In any other script that is not its own, espeak names each character.
SCRIPTS = {
    "Arabic": "ar fa ps sd ug ur",
    "Armenian": "hy hyw",
    "Bengali": "as bn bpy",
    "Cyrillic": "ba be bg cv kk ky mk mn nog ru sr tt uk uz",
    "Devanagari": "hi kok mr ne",
    "Ethiopic": "am ti",
    "Georgian": "ka",
    "Greek": "el grc",
    "Gujarati": "gu",
    "Gurmukhi": "pa",
    "Han": "cmn yue hak",
    "Hangul": "ko",
    "Hebrew": "he",
    "Hiragana": "ja",
    "Kannada": "kn",
    "Katakana": "ja",
    "Malayalam": "ml",
    "Myanmar": "my shn",
    "Oriya": "or",
    "Sinhala": "si",
    "Tamil": "ta",
    "Telugu": "te",
    "Thai": "th",
}
LONE_GREEK_LETTER = r"(?<!\p{Greek})[Α-Ωα-ω](?!\p{Greek})"  # as in "π r squared"
UNUSUAL = regex.compile(r"[[\p{S}\p{N}\p{Latin}\p{Han}[\p{L}&&\p{Common}]]--[\x00-\x7f]]", regex.V1)
UNKNOWN_PAIRS = (
    "\u01c2\u3005",
    "\u265e\U0001f000",
)  # two letters and two symbols that espeak has no name for
# After any other mark, the phonemiser runs two clauses together with no pause.
CLAUSE_MARKS = {",": "，、،", ".": "。।۔։።", "!": "！", "?": "？؟", ":": "：", ";": "；؛"}
PLAIN_MARKS = {ord(mark): f"{plain} " for plain, marks in CLAUSE_MARKS.items() for mark in marks}
ELLIPSIS = regex.compile(r"(?:…|\.{2,})[.…]*+(?P<last>\W*$)?")
CONTROL = regex.compile(r"\p{Cc}")  # espeak takes some for commands
STAND_IN = "Kip"  # for exact sounds, so that the words beside them are not read as a sentence's ends

_lock = threading.Lock()  # espeak keeps its voice and its place in the text in globals


def phonemise(text: str, voice: str) -> tuple[str, list[str]]:
    """IPA with its accents apart and the punctuation that ends each clause; and what could not be read."""
    *parts, last = EXACT.split(text.replace(CLOSE + OPEN, ""))
    phonemes, unread = "", []
    for plain, sounds in zip([*parts[::2], last], [*parts[1::2], None], strict=True):
        said, missed = _read(f"{STAND_IN} " * bool(phonemes) + plain + f" {STAND_IN}" * bool(sounds), voice)
        said = regex.sub(r"^[^\s,.!?;:]+", "", said) if phonemes else said
        phonemes += regex.sub(r"[^\s,.!?;:]+$", "", said) + sounds if sounds else said
        unread += missed
    return phonemes, unread


def _read(text: str, voice: str) -> tuple[str, list[str]]:
    unread: list[str] = []

    def leave_out(found: regex.Match[str]) -> str:
        unread.append(found[0])
        return " "

    def readable(found: regex.Match[str]) -> str:
        plain = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", found[0]))
        forms = (form for form in (found[0], plain) if all(_knows(character, voice) for character in form))
        return next(forms, "") or leave_out(found)

    text = ELLIPSIS.sub(lambda found: "; " if found["last"] is None else ".", text.translate(PLAIN_MARKS))
    text = _foreign(voice).sub(leave_out, CONTROL.sub(" ", text))
    return _ipa(UNUSUAL.sub(readable, text), voice), unread


@functools.cache
def _foreign(voice: str) -> regex.Pattern[str]:
    language = voice.partition("-")[0]
    own = [script for script, languages in SCRIPTS.items() if language in languages.split()]
    allowed = "".join(rf"\p{{scx={script}}}" for script in ("Latin", "Common", "Inherited", *own))
    letters = rf"(?:(?!{LONE_GREEK_LETTER})[[\p{{L}}\p{{N}}\p{{Co}}\p{{Cn}}]--[{allowed}]]\p{{M}}*)+"
    return regex.compile(rf"{letters}(?: {letters})*", regex.V1)


@functools.lru_cache(maxsize=8192)
def _knows(character: str, voice: str) -> bool:
    """espeak passes over a character that it does not know, or else reads out its code or its script."""
    if character.isascii():
        return True
    said = _ipa(character, voice)
    return bool(said) and not any(said.startswith(excuse) for excuse in _excuses(voice))


@functools.cache
def _excuses(voice: str) -> list[str]:
    """How this voice says the first word of "letter 1C2" and of "symbol 265E"."""
    starts = [commonprefix([_ipa(unknown, voice) for unknown in pair]) for pair in UNKNOWN_PAIRS]  # noqa: RUF071
    return [start for start in starts if len(start) > 2]


def _ipa(text: str, voice: str) -> str:
    with _lock:
        phonemiser, shared_lock = _phonemiser()
        try:
            with shared_lock:
                sentences = phonemiser.phonemize(voice, text)
        except RuntimeError as error:
            raise Unavailable("no_espeak_voice", voice=voice, cause=error) from error
    return " ".join("".join(sentence).strip() for sentence in sentences).strip()


@functools.cache
def _phonemiser() -> tuple[Any, Any]:
    """The package's own, and its lock: a program may use it too, and starting espeak twice corrupts it."""
    module = vars(import_extra("piper.voice", "espeak", "This voice"))
    bridge = vars(import_extra("piper.espeakbridge", "espeak", "This voice"))
    bridge["set_voice"] = functools.lru_cache(maxsize=1)(bridge["set_voice"])  # every call leaks memory
    shared_lock = module.get("_ESPEAK_PHONEMIZER_LOCK") or threading.Lock()
    with shared_lock:
        module["_ESPEAK_PHONEMIZER"] = module.get("_ESPEAK_PHONEMIZER") or module["EspeakPhonemizer"]()
    return module["_ESPEAK_PHONEMIZER"], shared_lock
