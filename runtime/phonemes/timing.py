"""When each word is said: from a model's durations to the spoken words, and from those to the writer's."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from ..speech import Word
from ..text import Segment
from ..text.characters import CJK_PUNCTUATION, UNSPACED, has_words
from ..text.normaliser import normalise
from ..text.spans import Aligned
from .sounds import Sound

SOUNDING = regex.compile(r"[^\s\p{P}]")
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
        self._times: list[tuple[float, float]] = []  # of each sounding character

    def add(self, length: int, symbols: Sequence[str] = (), edges: NDArray[Any] | None = None) -> None:
        """`edges`, where they are known, are the samples at which each symbol starts and the last ends."""
        if edges is not None:
            seconds = (self.length + edges.clip(0, length)) / self._rate
            for symbol, (start, end) in zip(symbols, pairwise(seconds.tolist()), strict=True):
                self._times += [(start, end)] * len(SOUNDING.findall(symbol))
        self.length += length

    def words(self, sounds: Sequence[Sound], symbols: Callable[[str], Sequence[str]]) -> list[Word]:
        """The spoken words. `symbols` gives what the model gets of some phonemes."""
        words, at = [], 0
        for sound in sounds:
            syllables = zip(sound.text, sound.syllables, strict=False) if sound.syllables else [sound[:2]]
            for text, phonemes in syllables:
                times = self._times[at : (at := at + len(SOUNDING.findall("".join(symbols(phonemes)))))]
                words += [Word(text, times[0][0], times[-1][1])] if times else []
        return words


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
    pattern = JAPANESE_WORD if segment.language == "ja" else WORD
    written = list(pattern.finditer(segment.source))
    times: dict[int, tuple[float, float]] = {}  # by the place of a written word
    for (start, end), parts in groupby(_parts(segment, spoken), lambda part: part[0]):
        covered = [word for word in written if word.start() < end and start < word.end()]
        edges = _edges([word[0] for word in covered], [part for _, part in parts], segment.language)
        for word, (begin, finish) in zip(covered, pairwise(edges), strict=False):
            times[word.start()] = times.get(word.start(), (begin,))[0], finish
    words, reached = [], spoken[0].start if spoken else 0.0
    for word in written if spoken else ():
        if word.start() in times or has_words(word[0]):
            begin, reached = times.get(word.start(), (reached, reached))
            words.append(Word(word[0], begin, reached))
    return tuple(words)


def _parts(segment: Segment, spoken: Sequence[Word]) -> Iterator[tuple[tuple[int, int], Word]]:
    """Each spoken word with what it stands for in the source, in parts if it stands for several things."""
    text, at = sum((run.aligned for run in segment.runs), Aligned()), 0
    for word in spoken:
        start = found if (found := text.text.find(word.text, at)) >= 0 else at
        at, edges = start + len(word.text), np.linspace(word.start, word.end, len(word.text) + 1).tolist()
        for origin, group in groupby(enumerate(text.origins[start:at]), lambda pair: pair[1]):
            places = [place for place, _ in group]
            yield origin, Word(word.text[places[0] : places[-1] + 1], edges[places[0]], edges[places[-1] + 1])


def _edges(written: list[str], spoken: list[Word], language: str) -> list[float]:
    """Words that were read as one, as in "12 km", share its time by how much there is to say for each."""
    start, end = spoken[0].start, spoken[-1].end
    if len(written) < 2:
        return [start, end]
    lengths = np.cumsum([len(normalise(word, language)) + 1 for word in written])
    said = np.array([0, *accumulate(len(word.text) + 1 for word in spoken)])
    cuts = lengths[:-1] / lengths[-1] * said[-1]
    nearest = said[np.abs(said - cuts[:, None]).argmin(axis=1)]
    if len({0, *nearest, said[-1]}) > len(written):  # each can have whole words
        cuts = nearest
    return [start, *np.interp(cuts, said, [*(word.start for word in spoken), end]).tolist(), end]
