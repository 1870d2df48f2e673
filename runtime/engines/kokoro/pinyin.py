"""Chinese words to pinyin as they are said: the right reading of each character, and the changes of tone."""

import functools
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ...errors import import_extra
from .polyphones import corrected

DIGITS = "〇零一二三四五六七八九"
# After these, and before the next, 一 is a name or a digit rather than a quantity, and keeps its tone.
ONE_KEEPS_TONE = re.compile(
    rf"(?<=[第初{DIGITS}十])一|(?<=星期|礼拜)一|一(?=点?[{DIGITS}]|[月号楼])|(?<=月)一(?=日)"
)
# Traditional text writes 着 as 著, which simplified text keeps for these words.
ASPECT_MARKER = re.compile("(?<![显名原巨专编土卓昭论译合所新遗拙])著(?![名作称述者书有])")


@dataclass
class PinyinWord:
    text: str
    syllables: list[str]  # such as "lv4", one for each character; empty where it has no known reading


def read(han: str) -> list[PinyinWord]:
    """The words in an unbroken stretch of Chinese characters, simplified or traditional."""
    han = ASPECT_MARKER.sub("着", _simplifier().convert(han))  # both dictionaries are simplified
    tagged = [("", ""), *_library("rjieba").tag(han), ("", "")]
    words = [
        PinyinWord(text, corrected(_look_up(text), text, before, after))
        for before, (text, _), after in zip(tagged, tagged[1:], tagged[2:], strict=False)
    ]
    _change_one_and_not(words)
    _change_third_tones(words)
    return words


def _look_up(word: str) -> list[str]:
    pypinyin = _library("pypinyin")
    syllables = pypinyin.lazy_pinyin(
        word, pypinyin.Style.TONE3, lambda unknown: ["?"] * len(unknown), neutral_tone_with_five=True
    )
    return ["" if syllable.startswith("?") else syllable for syllable in syllables]


def _change_one_and_not(words: list[PinyinWord]) -> None:
    """不 and 一 rise before a falling tone, and 一 falls before the others."""
    text = "".join(word.text for word in words)
    places = [(word, index) for word in words for index in range(len(word.text))]
    for place, (word, index) in enumerate(places[:-1]):
        next_word, next_index = places[place + 1]
        before_falling = next_word.syllables[next_index].endswith("4") or text[place + 1] == "个"
        repeats = text[place - 1 : place] == text[place + 1] and text[place + 1] not in DIGITS + "十百千万不"
        if text[place] == "不" and word.syllables[index] != "bu5":
            word.syllables[index] = "bu5" if repeats else "bu2" if before_falling else "bu4"
        elif text[place] == "一":
            if ONE_KEEPS_TONE.match(text, place) or 0 < index == len(word.text) - 1:  # as in 统一
                word.syllables[index] = "yi1"
            elif repeats and text[max(0, place - 2)] != "一":  # 看一看, but not 一个一个
                word.syllables[index] = "yi5"
            else:
                word.syllables[index] = "yi2" if before_falling else "yi4"


def _change_third_tones(words: list[PinyinWord]) -> None:
    """A third tone rises before another: within a word first, then where a one-syllable word leans on one."""
    for word in words:
        for index, (first, second) in enumerate(pairwise(list(word.syllables))):
            if first.endswith("3") and second.endswith("3"):
                word.syllables[index] = first[:-1] + "2"
    for left, right in reversed(list(pairwise(words))):
        leans = len(left.text) == 1 or len(right.text) == 1
        if leans and left.syllables[-1].endswith("3") and right.syllables[0].endswith("3"):
            left.syllables[-1] = left.syllables[-1][:-1] + "2"


def _library(name: str) -> Any:
    return import_extra(name, "kokoro", "Mandarin with Kokoro")


@functools.cache
def _simplifier() -> Any:
    return _library("opencc").OpenCC("t2s")
