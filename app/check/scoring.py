"""Word and character errors, once differences that cannot be heard are folded away."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import regex

from ...runtime.errors import import_extra
from ...runtime.text.normaliser import normalise

UNIT = r"\s*(?:%|°C|[\p{Han}\p{Hangul}]{1,2})?"  # what follows a number decides its reading
NUMBER = regex.compile(rf"\d[\d.,:]*{UNIT}")
JAPANESE_NUMBER = regex.compile(
    rf"(?:\d[\d.,:]*|[〇一二三四五六七八九十百千万]+){UNIT}"
)  # either becomes kana
SAME_NUMERALS = str.maketrans("两〇", "二零")
TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


@dataclass(frozen=True)
class Score:
    errors: int = 0  # substitutions, deletions and insertions
    length: int = 0  # of what should have been heard
    mistakes: tuple[tuple[str, str], ...] = ()  # what was meant, and what was heard instead

    @property
    def rate(self) -> float:
        return self.errors / self.length

    def __add__(self, other: "Score") -> "Score":
        return Score(self.errors + other.errors, self.length + other.length, self.mistakes + other.mistakes)


def counts_words(language: str) -> bool:
    return language == "en"


def score(meant: str, heard: str, language: str) -> Score:
    expected, actual = fold(meant, language), fold(heard, language)
    result = check_library("jiwer").process_words(" ".join(expected), " ".join(actual))
    join = (" " if counts_words(language) else "").join
    mistakes = tuple(
        (
            join(expected[span.ref_start_idx : span.ref_end_idx]),
            join(actual[span.hyp_start_idx : span.hyp_end_idx]),
        )
        for span in result.alignments[0]
        if span.type != "equal"
    )
    return Score(result.substitutions + result.deletions + result.insertions, len(expected), mistakes)


def fold(text: str, language: str) -> list[str]:
    """The words or characters that are compared."""
    text = unicodedata.normalize("NFKC", text)
    if counts_words(language):
        normaliser = check_library("transformers.models.whisper.english_normalizer").EnglishTextNormalizer({})
        return [word for each in normaliser(text).split() if (word := each.strip("."))]
    numbers = JAPANESE_NUMBER if language == "ja" else NUMBER
    text = numbers.sub(lambda number: normalise(number[0].replace("°C", "℃"), language), text)
    if language in ("zh", "yue"):
        text = check_library("opencc").OpenCC("t2s").convert(text).translate(SAME_NUMERALS)
    return [each for each in text.casefold().translate(TO_HIRAGANA) if each.isalnum()]


def check_library(name: str) -> Any:
    return import_extra(name, "check", "Checking intelligibility")
