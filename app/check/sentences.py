"""The built-in sentences. They and their readings are model-written."""

from importlib.resources import files
from typing import NamedTuple

# The share of errors above which a check fails. Whisper writes Cantonese down as standard Chinese.
LIMITS = {"en": 0.05, "zh": 0.10, "ja": 0.15, "ko": 0.15, "yue": 0.60}


class Sentence(NamedTuple):
    text: str
    said: str  # written out here rather than by our speller, so that a misread number counts


def sentences(language: str) -> list[Sentence]:
    lines = files(__package__).joinpath("sentences.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines]
    return [Sentence(row[1], row[-1]) for row in rows if row[0] == language]
