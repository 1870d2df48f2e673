"""When each word is said: from a model's durations to the spoken words, and from those to the writer's.

Neither a phonemiser nor the speller says which of its output came from which word. So each word is put
through it alone, and the result is looked for in that of the whole sentence.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from ..speech import Word
from ..text import Run, Segment
from ..text.characters import CJK_PUNCTUATION, UNSPACED, has_words
from ..text.spell import spell

_OPENING = r"[\p{Ps}\p{Pi}]"
_CLOSING = rf"(?:(?!{_OPENING})[{CJK_PUNCTUATION}—])"
_SPACED = rf"[^\s{UNSPACED}{CJK_PUNCTUATION}—]"
# In Chinese a word is one character. In Japanese it runs to the end of its hiragana.
_JAPANESE = r"(?:\p{Han}+|[\p{Katakana}ー]+|\p{Hiragana})[\p{Hiragana}ー]*"
WORD, JAPANESE_WORD = (
    regex.compile(rf"{_OPENING}*(?:{unspaced}(?:(?!{_OPENING})\p{{P}})*|{_SPACED}+{_CLOSING}*)")
    for unspaced in (f"[{UNSPACED}]", _JAPANESE)
)


class Timeline:
    """A sentence's length, piece by piece, and the time of each phoneme in it."""

    def __init__(self, rate: int) -> None:
        self.length = 0  # in samples
        self._rate = rate
        self._phonemes = ""
        self._times: list[tuple[float, float]] = []  # of each of those characters

    def add(self, length: int, symbols: Sequence[str] = (), edges: NDArray[Any] | None = None) -> None:
        """`edges`, where they are known, are the samples at which each symbol starts and the last ends."""
        if edges is not None:
            seconds = (self.length + edges.clip(0, length)) / self._rate
            ends = [*seconds[1:], seconds[-1]]
            for symbol, start, end in zip([*symbols, " "], seconds, ends, strict=True):
                self._phonemes += symbol
                self._times += [(float(start), float(end))] * len(symbol)
        self.length += length

    def words(self, segment: Segment, phonemise: Callable[[Run], str]) -> list[Word]:
        """The spoken words. `phonemise` gives one word's phonemes."""
        words = [word for run in segment.runs for word in _words_of(run)]
        sounds = [_unpunctuated(phonemise(word)) for word in words]
        return _timed([word.text for word in words], sounds, self._phonemes, self._times)


def token_ends(
    durations: NDArray[Any] | None, rounding: Callable[[Any], Any], length: int
) -> NDArray[Any] | None:
    """The sample at which each token ends, if the graph gave its durations."""
    if durations is None:
        return None
    frames = np.maximum(rounding(durations.reshape(-1)), 1).cumsum(dtype=float)
    return np.asarray(frames * length / frames[-1])


def as_written(segment: Segment, spoken: Sequence[Word]) -> tuple[Word, ...]:
    """The words of the segment's source, each lasting as long as what was said for it."""
    if not spoken:
        return ()
    texts, said = [], []
    for text in _split(segment.source, segment.language):
        if has_words(reading := text if text.isalpha() else spell(text, segment.language)):
            texts.append(text)
            said.append(_unpunctuated(reading).lower())
    whole, times = "", list[tuple[float, float]]()
    for word in spoken:
        letters = _unpunctuated(word.text).lower() or word.text
        edges = np.linspace(word.start, word.end, len(letters) + 1).tolist()
        whole += letters + " "
        times += zip(edges, [*edges[1:], word.end], strict=True)
    if said == whole.split():
        return tuple(word._replace(text=text) for word, text in zip(spoken, texts, strict=True))
    return tuple(_timed(texts, said, whole, times))


def _unpunctuated(text: str) -> str:
    return regex.sub(r"\p{P}", "", text).strip()


def _split(text: str, language: str) -> list[str]:
    return (JAPANESE_WORD if language == "ja" else WORD).findall(text)


def _words_of(run: Run) -> Iterator[Run]:
    if run.ipa or run.pinyin:
        yield replace(run, text=(run.written or run.text).strip())
        return
    for text in _split(run.written or run.text, run.language):
        if has_words(text) or regex.search(r"[\p{S}%&@]", text):
            yield replace(run, text=text, written="")


def _timed(
    texts: Sequence[str], forms: Sequence[str], whole: str, times: Sequence[tuple[float, float]]
) -> list[Word]:
    """Each text, at the time of the stretch of `whole` that is most like its form."""
    if not whole:
        return []
    words, reached = [], 0.0
    for text, (start, end) in zip(texts, _locate(forms, whole), strict=True):
        sounding = [times[at] for at in range(start, end) if regex.match(r"[^\s\p{P}]", whole[at])]
        begin, reached = (max(reached, sounding[0][0]), sounding[-1][1]) if sounding else (reached, reached)
        words.append(Word(text, begin, reached))
    return words


def _locate(parts: Sequence[str], whole: str) -> list[tuple[int, int]]:
    """Where each part lies in `whole`, which is roughly the parts in a row."""
    joined = " ".join(parts)
    blocks = SequenceMatcher(None, joined, whole.rstrip(), autojunk=False).get_matching_blocks()
    anchors = [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    here, there = zip((-1, -1), *anchors, (len(joined), len(whole.rstrip())), strict=True)
    gaps = np.interp(np.cumsum([-1, *(len(part) + 1 for part in parts)]), here, there)
    return [(math.floor(before) + 1, math.ceil(after)) for before, after in pairwise(gaps)]
