"""How much one segment may hold, and where to cut what is longer."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

import regex

from .characters import CJK, KANA, UNSPACED

# Loads, as shares of a segment: 60 Han or Hangul characters, 100 kana or 220 letters fill one.
FULL = 3300
LETTER = FULL // 220
SOUND = 6 * LETTER  # such as [laughter]
LOADS = [
    (regex.compile(r"[\p{Han}\p{Hangul}]"), FULL // 60),
    (regex.compile(f"[{KANA}]"), FULL // 100),
    (regex.compile(r"\d"), 6 * LETTER),  # a digit that is left becomes a word in the engine
]
# Each kind of gap, with how far from the ideal place (as a share of the text) it is worth going to avoid it.
JOINING_WORDS = "and|but|or|so|because|which|that|who|when|while|until|although|if|with|before|after"
CHINESE_OPENERS = "但是|然[后後]|因[为為]|所以|而且|如果|[并並]且|最[后後]|[我你他她][们們]"
GAPS = [
    (regex.compile(pattern), cost)
    for pattern, cost in [
        (r"(?<=[;:!?] |[；：！？]|[—…] ?)(?![—…\s”’」』）)])", 0.0),
        (r"(?<=\D, |，[”’」』）]?)(?![”’」』）])|(?<=\d, )(?=\D)", 0.04),
        (r"(?<=、)|(?<= )(?=[(“])|(?<=[)”] )|(?=[（「『])", 0.12),
        (
            rf"(?<=\w )(?=(?:{JOINING_WORDS}) )|(?<=\p{{Han}})(?={CHINESE_OPENERS})",
            0.25,
        ),
        (r"(?<=[^\d.] )(?=[\p{L}\"'])(?<!\d\S* )", 0.35),
        (
            r"(?<=[をはがにでとも])(?=[\p{Han}\p{Katakana}])|(?<=[的了着和])(?=\p{Han})",
            0.35,
        ),
        (rf"(?<=\p{{Hiragana}})(?=[\p{{Han}}\p{{Katakana}}])|(?<=[{CJK}])(?<!\d.)(?=\p{{Latin}})", 0.42),
        (rf"(?<=[{UNSPACED}])(?<![\d第].?)(?=[{UNSPACED}])(?![ーっゃゅょッャュョ々])", 0.5),
        (rf"(?<= )|(?<=[{CJK}])(?=\d)", 1.0),
    ]
]


def load(text: str) -> int:
    return sum(map(_load_of_character, text))


@lru_cache(maxsize=8192)
def _load_of_character(char: str) -> int:
    return next((each for pattern, each in LOADS if pattern.match(char)), LETTER)


def best_cut(text: str, spoken_load: int, whole: Iterable[tuple[int, int]] = ()) -> int | None:
    """The gap that leaves the most even parts for the least harm, outside the spans that stay `whole`."""
    parts = math.ceil(spoken_load / (0.9 * FULL))  # with room to move a cut to a good gap
    ideal = (parts // 2) / parts
    loads = [0, *accumulate(map(_load_of_character, text))]
    barred = {0, len(text)}.union(*(range(start + 1, end) for start, end in whole))
    cuts = (
        (cost + abs(loads[gap.start()] / loads[-1] - ideal), gap.start())
        for pattern, cost in GAPS
        for gap in pattern.finditer(text)
        if gap.start() not in barred
    )
    return min(cuts, default=(0.0, None))[1]
