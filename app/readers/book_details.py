"""What a book says of itself."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

OPENING = 40  # lines
TITLE = re.compile(r"^(?:title|书名|書名) ?[:：](.+)", re.IGNORECASE | re.MULTILINE)
AUTHOR = re.compile(r"^(?:author|作者|著者) ?[:：](.+)", re.IGNORECASE | re.MULTILINE)


class Details(NamedTuple):
    """Each is empty if the book does not give it."""

    title: str = ""
    author: str = ""
    cover: bytes = b""


def details_in(lines: Iterable[str]) -> Details:
    """From lines such as "Title: …" at the top."""
    opening = "".join(islice(lines, OPENING))
    title, author = (
        found[1].strip().strip("\"'《》[]") if (found := label.search(opening)) else ""
        for label in (TITLE, AUTHOR)
    )
    return Details(title, author)
