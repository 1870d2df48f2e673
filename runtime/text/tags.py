"""Putting tags such as [laughter] back into text that has been spelled out."""

from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import accumulate

import regex

from .characters import CONTROL_TOKEN, SOUND_MARKS, TAG_MARKS, TAGS

MARK = regex.compile(f"[{TAG_MARKS}]")
NAMES = {mark: name for name, mark in TAGS.items()}
CLOSING = {TAGS[f"<{name}>"]: TAGS[f"</{name}>"] for name in ("strong", "laughter")}
EMPTY_PAIR = regex.compile("|".join(f"{opening}( *){closing}" for opening, closing in CLOSING.items()))
MAX_WAITING = 3


def untagged(text: str) -> str:
    """Without tags, or any control token that they had held apart."""
    return " ".join(CONTROL_TOKEN.sub(" ", MARK.sub("", text)).split())


class Tagger:
    """Takes a text's parts in order. Each segment stands alone, so a pair that spans several is repeated."""

    def __init__(self) -> None:
        self._open: list[str] = []
        self._waiting = ""  # sounds that have had no words to go with

    def skip(self, source: str) -> None:
        """Note the tags of a part that has nothing to say."""
        sounds = [mark for mark in map(self._follow, MARK.findall(source)) if mark and mark in SOUND_MARKS]
        self._waiting = (self._waiting + "".join(sounds))[:MAX_WAITING]

    def tagged(self, source: str, spoken: str, speak: Callable[[str], str]) -> str:
        """`spoken` with the tags of `source`, or "" if it has none."""
        result, self._waiting = self._waiting + "".join(self._open), ""
        at = 0
        for mark, place in zip(MARK.findall(source), _places(source, spoken, speak), strict=True):
            result += spoken[at:place] + self._follow(mark)
            at = place
        result += spoken[at:] + "".join(CLOSING[mark] for mark in reversed(self._open))
        result = EMPTY_PAIR.sub(lambda pair: pair[0][1:-1], result)
        return MARK.sub(lambda mark: NAMES[mark[0]], result) if result != spoken else ""

    def _follow(self, mark: str) -> str:
        """The mark, or "" if it opens what is open or closes what is not."""
        if mark in SOUND_MARKS:
            return mark
        if mark in CLOSING and mark not in self._open:
            self._open.append(mark)
            return mark
        for opening in self._open:
            if CLOSING[opening] == mark:
                self._open.remove(opening)
                return mark
        return ""


def _places(source: str, spoken: str, speak: Callable[[str], str]) -> list[int]:
    """Where in `spoken` each tag falls. Spelling the stretches between tags one by one comes close to it."""
    stretches = MARK.split(source)
    if len(stretches) == 1:
        return []
    rough = [keeping_spaces(stretch, speak) for stretch in stretches]
    changes = SequenceMatcher(None, "".join(rough), spoken, autojunk=False).get_opcodes()

    def place(offset: int) -> int:
        for kind, start, end, new_start, new_end in changes:
            if offset < end or offset == start:
                return new_start + offset - start if kind == "equal" or offset == start else new_end
        return len(spoken)

    return [place(offset) for offset in accumulate(map(len, rough[:-1]))]


def keeping_spaces(text: str, change: Callable[[str], str]) -> str:
    """Change the text, but not the spaces at its ends."""
    core = text.strip()
    return text.replace(core, change(core).strip(), 1) if core else text
