"""FictionBook, plain or zipped."""

import base64
from collections.abc import Iterator
from html import escape
from pathlib import Path
from zipfile import is_zipfile

from lxml import etree

from ..book_details import Details
from ..conversion import Converted
from ..limits import MAX_UNPACKED, Archive

TAGS = {"p": "p", "v": "p", "subtitle": "p", "text-author": "p"} | {
    name: name for name in ("table", "tr", "td", "th", "sup")
}
XLINK = "{http://www.w3.org/1999/xlink}href"


def convert(path: Path, encoding: str) -> Converted:
    if is_zipfile(path):
        with Archive(path) as archive:
            data = archive.part(
                next(name for name in archive.namelist() if name.lower().endswith(".fb2")), MAX_UNPACKED
            )
    else:
        data = path.read_bytes()
    book = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False, huge_tree=True))
    bodies = [body for body in book.iterfind("{*}body") if body.get("name") not in ("notes", "comments")]
    return Converted("".join(part for body in bodies for part in _html(body, 1)), _details(book))


def _html(element: etree._Element, level: int, in_title: bool = False) -> Iterator[str]:
    """`level` is that of a heading here: 0 within a poem or a quotation."""
    name = etree.QName(element).localname if isinstance(element.tag, str) else ""
    if not name or element.get("type") == "note":  # an XML comment, or a note's mark
        return
    tag = "span" if in_title else TAGS.get(name, "span")
    is_heading = name == "title" and level > 0
    tag = f"h{min(level, 6)}" if is_heading else tag
    yield f"<{tag}>{escape(element.text or '')}"
    for child in element:
        below = level + (name == "section") if name in ("body", "section") else 0
        yield from _html(child, below, is_heading or in_title)
        yield " " * is_heading + escape(child.tail or "")
    yield f"</{tag}>"


def _details(book: etree._Element) -> Details:
    about = "{*}description/{*}title-info/"
    authors = (
        " ".join(
            " ".join(author.findtext(f"{{*}}{part}-name", "") for part in ("first", "middle", "last")).split()
        )
        for author in book.iterfind(about + "{*}author")
    )
    wanted = [image.get(XLINK, "")[1:] for image in book.iterfind(about + "{*}coverpage/{*}image")]
    cover = next((each.text for each in book.iterfind("{*}binary") if each.get("id") in wanted), "")
    title = book.findtext(about + "{*}book-title", "").strip()
    return Details(title, ", ".join(filter(None, authors)), base64.b64decode(f"{cover or ''}=="))
