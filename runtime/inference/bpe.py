"""Byte-level BPE. Special tokens are the caller's: here all is text."""

import base64
import functools
import gzip
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import regex

from ..voices.voice import read_arrays

WORDS = regex.compile(
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
WHISPER_WORDS = regex.compile(r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+")


def merged(tokens: list[int], merge: Callable[[int, int], tuple[int, int] | None]) -> list[int]:
    """`merge` gives the rank of two neighbours and the token that they make, if they make one."""
    while found := [(*each, place) for place, pair in enumerate(pairwise(tokens)) if (each := merge(*pair))]:
        _, token, place = min(found)
        tokens[place : place + 2] = [token]
    return tokens


class Bpe:
    """It ranks by a list of merges."""

    def __init__(self, path: Path) -> None:
        arrays = read_arrays(path)
        left, right, self._joined = arrays["merges"].T.astype("int64")
        self._bytes: list[int] = arrays["bytes"].tolist()
        self._ranks = {pair: rank for rank, pair in enumerate((left << 32 | right).tolist())}

    def encode(self, text: str) -> list[int]:
        words = (each.encode(errors="replace") for each in WORDS.findall(unicodedata.normalize("NFC", text)))
        return [
            token for word in words for token in merged([self._bytes[byte] for byte in word], self._merge)
        ]

    def _merge(self, left: int, right: int) -> tuple[int, int] | None:
        rank = self._ranks.get(left << 32 | right)
        return None if rank is None else (rank, int(self._joined[rank]))


class WhisperBpe:
    """It ranks by the joined token's id. Its file has a token a line, in base64, in order of id."""

    def __init__(self, path: Path) -> None:
        self._pieces = list(map(base64.b64decode, gzip.decompress(path.read_bytes()).splitlines()))
        self._ids = {piece: id for id, piece in enumerate(self._pieces)}

    def encode(self, text: str) -> list[int]:
        tokens = []
        for word in (each.encode(errors="replace") for each in WHISPER_WORDS.findall(text)):
            pieces = [word] if word in self._ids else [bytes([byte]) for byte in word]
            tokens += merged([self._ids[piece] for piece in pieces], self._merge)
        return tokens

    def _merge(self, left: int, right: int) -> tuple[int, int] | None:
        id = self._ids.get(self._pieces[left] + self._pieces[right])
        return None if id is None else (id, id)


@functools.cache
def whisper_bpe() -> WhisperBpe:
    """By OpenAI, under the MIT licence: see NOTICE."""
    return WhisperBpe(Path(__file__).with_name("whisper-vocabulary.txt.gz"))
