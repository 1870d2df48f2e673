"""Putting tags such as [laughter] back into text that has been normalised."""

from collections.abc import Iterable

import regex

from .tokens import PAIRS, SOUNDS

EMPTY_PAIR = regex.compile(
    "(?|{})".format("|".join(f"{opening}( *){closing}" for opening, closing in PAIRS.items()))
)
MANY_SOUNDS = regex.compile(r"(\L<sounds> ?){4,}", sounds=SOUNDS)
MAX_WAITING = 3


class Effects:
    """Takes a text's parts in order. Each segment stands alone, so a pair that spans several is repeated."""

    def __init__(self) -> None:
        self._open: list[str] = []
        self._waiting: list[str] = []  # sounds that have had no words to go with

    def skip(self, tags: Iterable[str]) -> None:
        """Note the tags of a part that has nothing to say."""
        self._waiting = [*self._waiting, *(tag for tag in map(self._follow, tags) if tag in SOUNDS)][
            :MAX_WAITING
        ]

    def tagged(self, spoken: str, tags: Iterable[tuple[int, str]]) -> str:
        """`spoken` with each tag at its place, or "" if there is none."""
        result, self._waiting, at = "".join(self._waiting + self._open), [], 0
        for place, tag in tags:
            result += spoken[at:place] + self._follow(tag)
            at = max(at, place)
        result += spoken[at:] + "".join(PAIRS[tag] for tag in reversed(self._open))
        result = MANY_SOUNDS.sub(r"\1\1\1", EMPTY_PAIR.sub(r"\1", result))
        return result if result != spoken else ""

    def _follow(self, tag: str) -> str:
        """The tag, or "" if it opens what is open or closes what is not."""
        was_open = self._open
        self._open = [each for each in was_open if PAIRS[each] != tag] + [tag] * (
            tag in PAIRS and tag not in was_open
        )
        return tag if tag in SOUNDS or self._open != was_open else ""
