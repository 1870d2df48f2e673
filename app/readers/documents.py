"""A book's HTML or Markdown as paragraphs, each with its words and the tokens that the reader will take."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import regex

from ...runtime.text.characters import printable, printable_pieces
from ...runtime.text.lookahead import Lookahead
from ...runtime.text.markup.elements import HEADINGS, HIDING_STYLE, Elements
from ...runtime.text.markup.lines import BULLETS, Lines
from ...runtime.text.markup.lines import SCENE_BREAK as SCENE_LINE
from ...runtime.text.markup.tags import Parser, words_of
from ...runtime.text.ssml import is_ssml
from ...runtime.text.tables import with_commas
from ...runtime.text.tokens import Break, Document, Listing, Tag, Token
from .limits import check_markup

SCENE_BREAK = "* * *"
UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
NEEDLESS_BREAK = regex.compile(
    f"(?<=[{UNSPACED}])\n|\n(?=[{UNSPACED}])|(?<=[^\\W\\d]-)\n(?=[^\\W\\d])|(?<=\xad)\n"
)
CSS_ASIDES = regex.compile(r"(?s)/\*.*?(?:\*/|$)|@media[^{]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")


class Block(NamedTuple):
    text: str
    level: int = 0  # of a heading, from 1
    anchors: tuple[str, ...] = ()  # the ids met since the block before


def html_blocks(html: str, hidden: Collection[str] = ()) -> list[Block]:
    """`hidden` are the classes that its style sheets hide."""
    parser = Parser()
    # The parser raises on marked sections other than CDATA.
    parser.feed(regex.sub(r"<!(?!\[CDATA\[)\[+", "<!", check_markup(html)))
    parser.close()
    return list(_blocks(Elements(parser.tokens, in_book=True, hidden=hidden), is_html=True))


def markdown_blocks(lines: Iterable[str]) -> list[Block]:
    return list(
        _blocks(
            Elements(Lines(Lookahead(printable_pieces(lines)), in_book=True), in_book=True), is_html=False
        )
    )


def unwrap(lines: Iterable[str]) -> str:
    """A paragraph as one line. Chinese and Japanese, and words broken at a hyphen, join without a space."""
    joined = "\n".join(filter(None, map(str.strip, lines)))
    return " ".join(NEEDLESS_BREAK.sub("", joined).split())


def joined(paragraphs: Iterable[str]) -> str:
    """One text, in which paragraphs that have been parsed stay so."""
    paragraphs = list(filter(None, paragraphs))
    words, parsed = "\n\n".join(paragraphs), [each for each in paragraphs if isinstance(each, Document)]
    tokens = [token for each in parsed for token in (*each.tokens, Break.PARAGRAPH)]
    return Document.of(words, tokens, is_html=parsed[0].is_html) if parsed else words


def hidden_classes(sheet: str) -> set[str]:
    """Those that are hidden wherever they stand, on any device."""
    rules = (rule.partition("{") for rule in CSS_ASIDES.sub("", sheet).split("}"))
    return {
        name
        for selectors, _, declarations in rules
        if HIDING_STYLE.search(declarations)
        for selector in selectors.rpartition(";")[2].split(",")
        for name in regex.findall(r"^(?:span|div|p)?\.([\w-]+)$", selector.strip())
    }


def _blocks(tokens: Iterable[Token], *, is_html: bool) -> Iterator[Block]:
    pieces: list[Token] = []
    anchors: list[str] = []
    level = 0
    for token in (*tokens, Break.PARAGRAPH):
        if isinstance(token, Tag):
            anchors += [token.attributes[name] for name in ("id", "name") if name in token.attributes]
            level = int(token.name[1]) * token.opens if token.name in HEADINGS else level
            pieces += [token] if is_ssml(token) or (token.closes and token.name == "sub") else []
        elif token not in (Break.PARAGRAPH, Break.SCENE):
            pieces += ["\n" if token is Break.LINE else token] if token else []
        elif not (
            len(pieces) < 8 and regex.fullmatch(r"\s*\d+\. \s*", words_of(pieces))
        ):  # else its words follow
            if text := _paragraph(pieces, is_html):
                yield Block(text, level, tuple(anchors))
                anchors.clear()
            pieces = []
            yield from [Block(_paragraph([SCENE_BREAK], is_html))] if token is Break.SCENE else []


def _paragraph(pieces: list[Token], is_html: bool) -> Document:
    tokens: list[Token] = []
    for are_words, group in groupby(pieces, lambda token: isinstance(token, str)):
        parts = list(group)
        tokens += [_unwrapped(words_of(parts))] if are_words else parts
    words = " ".join(words_of(with_commas(tokens)).replace(" ,", ",").split())
    if SCENE_LINE.fullmatch(words + "\n"):
        return Document.of(SCENE_BREAK, [Break.SCENE], is_html=is_html)
    unspoken = (
        f"```\n{token.text}```" if isinstance(token, Listing) else "…"
        for token in tokens
        if not isinstance(token, str | Break)
    )
    return Document.of(words or next(unspoken, ""), tokens, is_html=is_html)


def _unwrapped(words: str) -> str:
    """With one space at an end that had any."""
    core = printable(unwrap(words.splitlines()).lstrip(BULLETS))
    return " " * words[:1].isspace() + core + " " * words[-1:].isspace()
