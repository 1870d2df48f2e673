"""HTML's tags, and a stream of tokens in which one can look inside an element."""

from collections import deque
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from typing import Self

import regex

from ..tokens import Break, Tag, Token

# A browser would take "a<b and c>d" for a tag. Here an attribute needs a value, or a known name.
SWITCHES = (
    "allowfullscreen|async|autoplay|checked|controls|crossorigin|defer|download|"
    "disabled|hidden|loop|muted|open|required|selected"
)
ATTRIBUTE = (
    rf"""[a-z_:@][\w:.-]*+\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|“[^”<]*+”|[^\s"'“<>]++)|{SWITCHES}|data-[\w-]++"""
)
TAG = regex.compile(rf"</?[a-z][\w:-]*+(?:\s++(?:{ATTRIBUTE}))*\s*+/?>", regex.I | regex.A)


class Parser(HTMLParser):
    """Gathers the tokens of the HTML that it is fed."""

    def __init__(self, typed: str = "") -> None:
        super().__init__()
        self.tokens: list[str | Tag] = []
        self._typed = typed

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]], is_empty: bool = False) -> None:
        self.tokens.append(
            Tag(tag, {name: value or "" for name, value in attrs}, False, is_empty, self._typed)
        )

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs, is_empty=True)

    def handle_endtag(self, tag: str) -> None:
        self.tokens.append(Tag(tag, {}, closes=True, typed=self._typed))

    def handle_data(self, data: str) -> None:
        self.tokens.append(data)

    def unknown_decl(self, data: str) -> None:
        self.tokens.append(data.removeprefix("CDATA[") if data.startswith("CDATA[") else "")


def tag_of(typed: str) -> list[str | Tag]:
    """The token for a match of TAG."""
    parser = Parser(typed)
    parser.feed(typed.replace("“", '"').replace("”", '"'))
    return parser.tokens


class Tokens:
    """An iterator that can look inside an element."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._tokens = filter(None, tokens)
        self._returned: deque[Token] = deque()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Token:
        return self._returned.popleft() if self._returned else next(self._tokens)

    def put_back(self, *tokens: Token) -> None:
        self._returned.extendleft(reversed(tokens))

    def peek(self) -> Token:
        if token := next(self, ""):
            self.put_back(token)
        return token

    def content(self, opening: Tag, most: int) -> list[Token] | None:
        """Takes an element to its end. None, taking nothing, unless it ends within `most` characters."""
        taken: list[Token] = []
        for token in self if opening.opens else ():
            is_namesake = isinstance(token, Tag) and token.name == opening.name
            if is_namesake and isinstance(token, Tag) and token.closes:
                return taken
            taken.append(token)
            most -= len(token) if isinstance(token, str) else 1
            if most < 0 or token is Break.FLUSH or is_namesake:
                break
        self.put_back(*taken)
        return None

    def skip(self, opening: Tag) -> Iterator[Token]:
        """Takes an element to its end, however far that is."""
        depth = int(opening.opens)
        while depth and (token := next(self, "")):
            if isinstance(token, Tag) and token.name == opening.name:
                if token.opens and token.name == "p":  # which needs no end tag
                    return self.put_back(token)
                depth += token.opens - token.closes
            yield token


def words_of(tokens: Iterable[Token]) -> str:
    return "".join(token for token in tokens if isinstance(token, str))
