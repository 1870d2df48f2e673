"""Chinese words to pinyin: as the dictionary writes it, and as it is said."""

import functools
import re
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any

from . import HAN
from .dictionary import dictionary, library
from .polyphones import Polyphones

DIGITS = "〇零一二三四五六七八九"
# After these, and before the next, 一 is a name or a digit rather than a quantity, and keeps its tone.
ONE_KEEPS_TONE = re.compile(
    rf"(?<=[第初{DIGITS}十])一|(?<=星期|礼拜)一|一(?=点?[{DIGITS}]|[月号楼])|(?<=月)一(?=日)"
    rf"|一(?=年级|比[{DIGITS}十]|[等流]奖|班|线|审)"
)
# Traditional text writes 着 as 著, which simplified text keeps for these words.
ASPECT_MARKER = re.compile("(?<![显名原巨专编土卓昭论译合所新遗拙])著(?![名作称述者书有])")


@dataclass
class Word:
    text: str
    syllables: list[str]  # such as "lv4", one for each character; empty where it has no known reading
    said: list[str]  # with the changes of tone. An 儿 that has joined the syllable before it is empty
    others: tuple[str, ...] = ()


def read(text: str) -> list[Word]:
    """Simplified or traditional. Whatever is no Han character stays together, as a word with no syllables."""
    sentence = Polyphones(simplified(text))
    syllables, starts = sentence.syllables(), set(accumulate(len(word) for word, _ in sentence.words))
    words: list[Word] = []
    for is_han, places in groupby(range(len(text)), lambda at: bool(HAN.match(text[at]))):
        clause: list[Word] = []
        for at in places:
            is_known = syllables[at] and clause and clause[-1].syllables[-1]
            if not clause or (is_han and (not is_known or (at in starts and syllables[at] != "er5"))):
                clause.append(Word("", [], []))
            clause[-1].text += sentence.text[at]
            clause[-1].syllables.append(syllables[at])
        words += _said(clause)
    at = 0
    for word in words:
        word.text, word.others = text[at : (at := at + len(word.text))], tuple(_others(word))
    return words


def simplified(text: str) -> str:
    """The dictionaries are, and so is the model."""
    converted: str = _simplifier().convert(text)
    is_simplified = converted == text and len(text) > 8  # anything shorter may be either
    return text if is_simplified or len(converted) != len(text) else ASPECT_MARKER.sub("着", converted)


def _said(clause: list[Word]) -> list[Word]:
    for word in clause:
        word.said = list(word.syllables)
        for at in range(1, len(word.said)):
            if word.said[at] == "er5" and word.said[at - 1] and word.text[at] == "儿":
                word.said[at - 1 : at + 1] = f"{word.said[at - 1][:-1]}r{word.said[at - 1][-1]}", ""
    _change_one_and_not(clause)
    _change_third_tones(clause)
    return clause


def _others(word: Word) -> list[str]:
    """With one character read otherwise. The lexicon takes tones as they are given, so these have changed."""
    others = []
    for at, char in enumerate(word.text):
        for reading in dictionary().characters.get(char, ()):
            if reading != word.syllables[at]:
                other = Word(word.text, [], [*word.syllables[:at], reading, *word.syllables[at + 1 :]])
                _change_third_tones([other])
                others.append(" ".join(other.said))
    return others


def _change_one_and_not(words: list[Word]) -> None:
    """不 and 一 rise before a falling tone, and 一 falls before the others."""
    text = "".join(word.text for word in words)
    places = [(word, index) for word in words for index in range(len(word.text))]
    for place, (word, index) in enumerate(places[:-1]):
        next_word, next_index = places[place + 1]
        before_falling = next_word.said[next_index].endswith("4") or text[place + 1] == "个"
        repeats = text[place - 1 : place] == text[place + 1] and text[place + 1] not in DIGITS + "十百千万不"
        if text[place] == "不" and word.said[index] != "bu5":
            word.said[index] = "bu5" if repeats else "bu2" if before_falling else "bu4"
        elif text[place] == "一":
            if ONE_KEEPS_TONE.match(text, place) or 0 < index == len(word.text) - 1:  # as in 统一
                word.said[index] = "yi1"
            elif repeats and text[max(0, place - 2)] != "一":  # 看一看, but not 一个一个
                word.said[index] = "yi5"
            else:
                word.said[index] = "yi2" if before_falling else "yi4"


def _change_third_tones(words: list[Word]) -> None:
    """A third tone rises before another: within a word first, then where a one-syllable word leans on one."""
    for word in words:
        for index, (first, second) in enumerate(pairwise(list(word.said))):
            if first.endswith("3") and second.endswith("3"):
                word.said[index] = first[:-1] + "2"
    for left, right in reversed(list(pairwise(words))):
        leans = len(left.text) == 1 or len(right.text) == 1
        last = -1 if left.said[-1] or len(left.said) == 1 else -2
        if leans and left.said[last].endswith("3") and right.said[0].endswith("3"):
            left.said[last] = left.said[last][:-1] + "2"


@functools.cache
def _simplifier() -> Any:
    return library("opencc").OpenCC("t2s")
