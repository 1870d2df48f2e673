"""Byte-level BPE, ranked by its list of merges. Special tokens are the caller's: here all is text."""

import unicodedata
from itertools import pairwise
from pathlib import Path

import regex

from ..voices.voice import read_arrays

WORDS = regex.compile(
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


class Bpe:
    def __init__(self, path: Path) -> None:
        arrays = read_arrays(path)
        left, right, self._joined = arrays["merges"].T.astype("int64")
        self._bytes: list[int] = arrays["bytes"].tolist()
        self._ranks = {pair: rank for rank, pair in enumerate((left << 32 | right).tolist())}

    def encode(self, text: str) -> list[int]:
        words = WORDS.findall(unicodedata.normalize("NFC", text))
        return [token for word in words for token in self._merged(word.encode(errors="replace"))]

    def _merged(self, word: bytes) -> list[int]:
        tokens, never = [self._bytes[byte] for byte in word], len(self._joined)
        while True:
            ranks = [self._ranks.get(left << 32 | right, never) for left, right in pairwise(tokens)]
            if (first := min(ranks, default=never)) == never:
                return tokens
            place = ranks.index(first)
            tokens[place : place + 2] = [int(self._joined[first])]
