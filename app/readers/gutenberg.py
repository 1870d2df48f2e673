"""Project Gutenberg's header and licence, which are no part of a book."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import TypeVar

Piece = TypeVar("Piece")

START = re.compile(r"(?i)(?:^|\* ?)(?:START OF TH(?:E|IS) PROJECT GUTENBERG E|END[ *]THE SMALL PRINT)")
END = re.compile(r"[\s*#]*END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG(?:['’]s| E)", re.IGNORECASE)
CREDIT = re.compile(
    r"\s*(?:Produced|(?:This )?e-?(?:text|book) (?:was )?(?:prepared|produced)) by", re.IGNORECASE
)
HEADER_WITHIN = 600  # lines or paragraphs


def without_boilerplate(pieces: Iterable[Piece], text_of: Callable[[Piece], str] = str) -> Iterator[Piece]:
    """Of lines, each with its line break, or of paragraphs."""
    rest = iter(pieces)
    front = list(islice(rest, HEADER_WITHIN))
    texts = [*map(text_of, front), ""]

    def after_paragraph(at: int) -> int:
        while texts[at].strip() and texts[at].endswith("\n") and not texts[at].rstrip().endswith("*"):
            at += 1
        return next((later for later in range(at + 1, len(front)) if texts[later].strip()), len(front))

    start = next((after_paragraph(at) for at, text in enumerate(texts) if START.search(text)), 0)
    start = after_paragraph(start) if start and CREDIT.match(texts[start]) else start
    return takewhile(lambda piece: not END.match(text_of(piece)), chain(front[start:], rest))
