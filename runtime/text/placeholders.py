"""Things that travel through text as one private-use character each, which no stage can cut or alter."""

from collections.abc import Callable
from itertools import cycle
from typing import Generic, TypeVar

import regex

Thing = TypeVar("Thing")
ROOM = 8192  # more than are ever on their way, so a character is free again by the time it comes round


class Placeholders(Generic[Thing]):
    def __init__(self, first: int) -> None:
        self._things: dict[str, Thing] = {}
        self._characters = cycle(map(chr, range(first, first + ROOM)))
        self._pattern = regex.compile(f"([{chr(first)}-{chr(first + ROOM)}])")

    def __getitem__(self, character: str) -> Thing:
        return self._things[character]

    def __contains__(self, character: str) -> bool:
        return character in self._things

    def hold(self, thing: Thing) -> str:
        self._things[character := next(self._characters)] = thing
        return character

    def any_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def split(self, text: str) -> list[str | Thing]:
        return [self._things.get(part, part) for part in self._pattern.split(text)]

    def expand(self, text: str, words: Callable[[Thing], str]) -> str:
        return self._pattern.sub(lambda found: words(self._things[found[0]]), text)
