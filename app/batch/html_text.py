"""The words of an HTML page, as paragraphs."""

import re
from html.parser import HTMLParser
from typing import NamedTuple

from .chapters import unwrap

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "caption", "dd", "div", "dt", "figcaption", "figure",
    "footer", "header", "hr", "li", "ol", "p", "pre", "section", "table", "tr", "ul",
}  # fmt: skip
EMPTY = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
UNSPOKEN = {"nav", "rp", "rt", "script", "style", "svg", "title"}
UNSPOKEN_TYPES = {"cover", "landmarks", "noteref", "pagebreak", "titlepage", "toc"}
PAGE_NUMBER_CLASS = "pagenum"


class Block(NamedTuple):
    text: str
    is_heading: bool
    anchors: tuple[str, ...]  # the ids met since the block before


def blocks_of(html: str) -> list[Block]:
    reader = _Reader()
    # XHTML may close these on the spot, and an HTML parser would then take the whole page for their content.
    html = re.sub(r"<(script|style|title)\b[^<>]*/>", "", html)
    reader.feed(re.sub(r"<!\[(?!CDATA\[)", "<!", html))  # the parser raises on other marked sections
    reader.close()
    reader.end_block()
    return reader.blocks


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._pieces: list[str] = []
        self._anchors: list[str] = []
        self._in_heading = False
        self._skipping: list[str] = []  # the unspoken element, and those of its name inside it

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag in BLOCKS and not self._skipping:
            self.end_block()
            self._in_heading |= tag in HEADINGS
        self._anchors += [values[name] for name in ("id", "name") if name in values]
        if self._skipping:
            self._skipping += [tag] if tag == self._skipping[0] else []
        elif tag not in EMPTY and _is_unspoken(tag, values):
            self._skipping.append(tag)
        elif tag in ("br", "td", "th"):
            self._pieces.append(" " if self._in_heading or tag != "br" else "\n")

    def handle_endtag(self, tag: str) -> None:
        if self._skipping:
            if tag == self._skipping[0]:
                self._skipping.pop()
        elif tag in BLOCKS:
            self.end_block()
        self._in_heading &= tag not in HEADINGS

    def handle_data(self, data: str) -> None:
        if not self._skipping:
            self._pieces.append(data)

    def end_block(self) -> None:
        if text := unwrap("".join(self._pieces).splitlines()):
            self.blocks.append(Block(text, self._in_heading, tuple(self._anchors)))
            self._anchors.clear()
        self._pieces.clear()


def _is_unspoken(tag: str, attributes: dict[str, str]) -> bool:
    types = f"{attributes.get('epub:type', '')} {attributes.get('role', '').removeprefix('doc-')}".split()
    return (
        tag in UNSPOKEN
        or "hidden" in attributes
        or not UNSPOKEN_TYPES.isdisjoint(types)
        or PAGE_NUMBER_CLASS in attributes.get("class", "").split()
    )
