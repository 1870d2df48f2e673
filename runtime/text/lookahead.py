"""Text that arrives in pieces, read so that no decision depends on where the pieces were cut."""

from collections.abc import Iterable

import regex

from .characters import FLUSH

REACH = 2**17  # the most characters that one pattern may look at
EAGER = 256  # a longer look-ahead doubles between tries, which keeps the work linear


class Lookahead:
    """Waits for another piece only when the answer depends on it. Forgets what has been taken.

    After a piece that ends in FLUSH the text seems to be over, until that has been taken.
    """

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = iter(pieces)
        self._text = ""
        self._at = 0

    def peek(self, offset: int = 0) -> str:
        """A coming character, or "" past the end."""
        self._have(offset + 1)
        return self._text[self._at + offset : self._at + offset + 1]

    def take(self, count: int = 1) -> str:
        self._have(count)
        taken = self._text[self._at : self._at + count]
        self._at += len(taken)
        return taken

    def take_while(self, characters: str, most: int) -> str:
        count = 0
        while count < most and (char := self.peek(count)) and char in characters:
            count += 1
        return self.take(count)

    def arrived(self, pattern: regex.Pattern[str], most: int = EAGER) -> str:
        """What the pattern matches of the text that is already here. Takes nothing and never waits."""
        found = pattern.match(self._text, self._at, self._at + most)
        return found[0] if found else ""

    def match(self, pattern: regex.Pattern[str]) -> regex.Match[str] | None:
        """Takes nothing. A pattern must end on a definite character, so that more text changes no match."""
        while (
            found := pattern.match(self._text, self._at, self._at + REACH, partial=True)
        ) and found.partial:
            seen = len(self._text) - self._at
            self._have(seen + 1 if seen < EAGER else min(2 * seen, REACH))
            if len(self._text) - self._at == seen:
                return None
        return found

    def take_match(self, pattern: regex.Pattern[str]) -> regex.Match[str] | None:
        if found := self.match(pattern):
            self.take(len(found[0]))
        return found

    def _have(self, count: int) -> None:
        missing = count - (len(self._text) - self._at)
        if missing <= 0 or self._text.endswith(FLUSH, self._at):
            return
        pieces = []
        for piece in self._pieces:
            pieces.append(piece)
            missing -= len(piece)
            if missing <= 0 or FLUSH in piece:
                break
        if pieces:
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
