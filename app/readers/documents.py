"""A book's HTML or Markdown as paragraphs of plain text, which are then read like any request's.

What plain text cannot hold, such as a change of voice, stays in it as markup.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from ...runtime.text.characters import BLOCK, CELL, PARAGRAPH, SCENE, SOUNDS, printable_pieces
from ...runtime.text.lookahead import Lookahead
from ...runtime.text.markup.elements import HEADINGS, HIDING_STYLE, Elements
from ...runtime.text.markup.lines import Lines
from ...runtime.text.markup.tokens import Code, Parser, Tag, Token
from ...runtime.text.ssml import is_ssml

SCENE_BREAK = "* * *"
UNSPACED = "\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
NEEDLESS_BREAK = regex.compile(
    f"(?<=[{UNSPACED}])\n|\n(?=[{UNSPACED}])|(?<=[^\\W\\d]-)\n(?=[^\\W\\d])|(?<=\xad)\n"
)
AS_TEXT = str.maketrans({BLOCK: "\n", **{mark: name for name, mark in SOUNDS.items()}})
NONCHARACTER = regex.compile(r"\p{Noncharacter_Code_Point}")
TAG_OPENING = "\ufdef"  # stands for the "<" of a tag that is meant as one
CELL_GAPS = [
    (rf"^[\s{CELL}]+|[\s{CELL}]+$", ""),
    (rf"(?<=[,.;:!?，。；：！？])\s*{CELL}[\s{CELL}]*", " "),
    (rf"\s*{CELL}[\s{CELL}]*", ", "),
]
CSS_ASIDES = regex.compile(r"(?s)/\*.*?(?:\*/|$)|@media[^{]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")


class Block(NamedTuple):
    text: str
    is_heading: bool = False
    anchors: tuple[str, ...] = ()  # the ids met since the block before


def html_blocks(html: str, style_sheets: Iterable[str] = ()) -> list[Block]:
    hidden = {name for sheet in style_sheets for name in _hidden_classes(sheet)}
    parser = Parser()
    # The parser raises on marked sections other than CDATA.
    parser.feed(regex.sub(r"<!(?!\[CDATA\[)\[+", "<!", NONCHARACTER.sub("", html)))
    parser.close()
    return list(_blocks(Elements(parser.tokens, in_book=True, hidden=hidden)))


def markdown_blocks(lines: Iterable[str]) -> list[Block]:
    return list(_blocks(Elements(Lines(Lookahead(printable_pieces(lines)), in_book=True), in_book=True)))


def unwrap(lines: Iterable[str]) -> str:
    """A paragraph as one line. Chinese and Japanese, and words broken at a hyphen, join without a space."""
    joined = "\n".join(filter(None, map(str.strip, lines)))
    return " ".join(NEEDLESS_BREAK.sub("", joined).split())


def _hidden_classes(sheet: str) -> Iterator[str]:
    """Those that are hidden wherever they stand, on any device."""
    for rule in CSS_ASIDES.sub("", sheet).split("}"):
        selectors, _, declarations = rule.partition("{")
        if HIDING_STYLE.search(declarations):
            for selector in selectors.rpartition(";")[2].split(","):
                yield from regex.findall(r"^(?:span|div|p)?\.([\w-]+)$", selector.strip())


def _blocks(tokens: Iterable[Token]) -> Iterator[Block]:
    pieces: list[str] = []
    anchors: list[str] = []
    in_heading = False
    kept: set[str] = set()  # the names of tags whose ends are to be kept too
    for token in (*tokens, PARAGRAPH):
        if token in (PARAGRAPH, SCENE):
            if regex.fullmatch(r"\s*\d+\. \s*", "".join(pieces[:8])) and len(pieces) < 8:
                continue  # a list's number, whose words are in a paragraph of their own
            if text := _paragraph("".join(pieces)):
                yield Block(text, in_heading, tuple(anchors))
                anchors.clear()
            pieces.clear()
            yield from [Block(SCENE_BREAK)] if token == SCENE else []
        elif isinstance(token, str):
            pieces += [token.replace(BLOCK, " ") if in_heading else token] if token else []
        elif isinstance(token, Code):
            yield Block(f"{token.fence}\n{token.text}{token.fence}")
        elif isinstance(token, Tag):
            anchors += [token.attributes[name] for name in ("id", "name") if name in token.attributes]
            in_heading = token.opens if token.name in HEADINGS else in_heading
            if token.name in kept if token.closes else is_ssml(token):
                kept.add(token.name)
                pieces.append(TAG_OPENING + str(token)[1:])


def _paragraph(text: str) -> str:
    if CELL in text:
        for pattern, replacement in CELL_GAPS:
            text = regex.sub(pattern, replacement, text)
    text = regex.sub("<(?=[A-Za-z/!])", "&lt;", text)  # words about a tag must not become one
    return unwrap(text.translate(AS_TEXT).replace(TAG_OPENING, "<").splitlines())
