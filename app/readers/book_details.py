"""What a book says of itself."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import is_zipfile

from ...runtime.errors import BadInput
from .epub import epub_details
from .text_file import TextFile

OPENING = 40  # lines
TITLE = re.compile(r"^(?:title|书名|書名) ?[:：](.+)", re.IGNORECASE | re.MULTILINE)
AUTHOR = re.compile(r"^(?:author|作者|著者) ?[:：](.+)", re.IGNORECASE | re.MULTILINE)


class Details(NamedTuple):
    title: str
    author: str
    cover: bytes  # empty if it has none


def details_of(path: Path, encoding: str | None = None) -> Details:
    """From an EPUB's package, or lines such as "Title: …" at the top. Failing those, the file's name."""
    title, author, cover = epub_details(path) if is_zipfile(path) else _from_text(path, encoding)
    return Details(title or path.stem, author, cover)


def _from_text(path: Path, encoding: str | None) -> Details:
    try:
        opening = "".join(islice(TextFile(path, encoding, lambda _: None), OPENING))
    except BadInput:  # reading the book itself will say why
        opening = ""
    title, author = (
        found[1].strip().strip("\"'《》[]") if (found := label.search(opening)) else ""
        for label in (TITLE, AUTHOR)
    )
    return Details(title, author, b"")
