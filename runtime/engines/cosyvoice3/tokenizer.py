"""Text to token ids: Qwen's BPE, and the sounds and phonemes that CosyVoice 3 adds to it."""

import unicodedata
from functools import lru_cache
from pathlib import Path

import regex

from ...inference.bpe import Bpe
from ...text import arpabet
from ...text.kana import to_kana
from ...text.segment import Run

FILE = "tokenizer.npz"
FIRST_ADDED = 151_643
ADDED = {
    token: number
    for number, token in enumerate(
        Path(__file__).with_name("added-tokens.txt").read_text("utf-8").split(), FIRST_ADDED
    )
}
END_OF_PROMPT = ADDED["<|endofprompt|>"]
SPOKEN = frozenset(token for token in ADDED if not token.startswith("<|"))  # the others steer the model

SYLLABLE = regex.compile(r"([zcs]h|[^aeiouv]?)([aeiouv].*)(\d)")
TONE_MARKS = {"1": "\u0304", "2": "\u0301", "3": "\u030c", "4": "\u0300"}
TONE_BEARER = regex.compile(r"[aeo]|[iuv](?![aeiou])")


def encode(folder: Path, text: str, *, control: bool = False) -> list[int]:
    """Without `control`, a token such as <|endofprompt|> is only its letters."""
    bpe = _bpe(folder / FILE, (folder / FILE).stat().st_mtime_ns)
    parts = regex.split(r"(\L<tokens>)", text, tokens=list(ADDED if control else SPOKEN))
    return [
        token
        for place, part in enumerate(parts)
        for token in ([ADDED[part]] if place % 2 else bpe.encode(part))
    ]


def pronounce(run: Run) -> str:
    """Exact sounds in the model's own marks, or else the next best text; katakana with its words apart."""
    if not run.is_exact:
        return to_kana(run.written, spaced=True)
    if run.pinyin:
        pairs = zip(run.pinyin.split(), run.text, strict=False)
        return "".join(_marks(_initial_and_final(syllable)) or character for syllable, character in pairs)
    words = [_marks(arpabet.from_ipa(word) or []) for word in run.ipa.split()]
    return " ".join(words) if all(words) else run.text


def _initial_and_final(syllable: str) -> list[str]:
    if not (parts := SYLLABLE.fullmatch(syllable)):
        return []
    initial, final, tone = parts.groups()
    toned = TONE_BEARER.sub(
        lambda vowel: vowel[0].replace("v", "ü") + TONE_MARKS.get(tone, ""), final, count=1
    )
    return [*filter(None, [initial]), unicodedata.normalize("NFC", toned)]


def _marks(sounds: list[str]) -> str:
    marks = [f"[{sound}]" for sound in sounds]
    return "".join(marks) if SPOKEN.issuperset(marks) else ""


@lru_cache(maxsize=1)
def _bpe(path: Path, _written: int) -> Bpe:
    return Bpe(path)
