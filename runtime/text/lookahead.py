"""Text that arrives in pieces, read so that no decision depends on where the pieces were cut."""

from collections import deque
from collections.abc import Iterable

import regex

from .tokens import Break, Token

REACH = 2**17  # the most characters that one pattern may look at
EAGER = 256  # a longer look-ahead doubles between tries, which keeps the work linear
OBJECT = "\ufffc"  # how a token looks to `peek` and to a pattern: Unicode's own stand-in for an object


class Lookahead:
    """Waits for another piece only when the answer depends on it. Forgets what has been taken.

    After a flush the text seems to be over, until that has been taken.
    """

    def __init__(self, pieces: Iterable[Token]) -> None:
        self._pieces = iter(pieces)
        self._tokens: deque[Token] = deque()
        self._text = ""
        self._at = 0

    def peek(self, offset: int = 0) -> str:
        """A coming character, or "" past the end."""
        self._have(offset + 1)
        return self._text[self._at + offset : self._at + offset + 1]

    def token(self, offset: int = 0) -> Token:
        """The token at that place, or else the character."""
        if (char := self.peek(offset)) != OBJECT:
            return char
        return self._tokens[self._text.count(OBJECT, self._at, self._at + offset)]

    def take_token(self) -> Token:
        return self._tokens.popleft() if (char := self.take()) == OBJECT else char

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
        if missing <= 0 or (self._tokens and self._tokens[-1] is Break.FLUSH):
            return
        texts = []
        for piece in self._pieces:
            texts.append(piece if isinstance(piece, str) else OBJECT)
            self._tokens += () if isinstance(piece, str) else (piece,)
            missing -= len(texts[-1])
            if missing <= 0 or piece is Break.FLUSH:
                break
        if texts:
            self._text, self._at = "".join([self._text[self._at :], *texts]), 0
