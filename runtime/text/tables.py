"""A table's rows as sentences."""

from collections.abc import Iterable, Iterator

import regex

from .tokens import Break, Phrase, Token

CHECK_MARK = regex.compile("[✓✗]")
MAX_COLUMNS, LONGEST_HEADING = 50, 40


def with_commas(tokens: Iterable[Token]) -> Iterator[Token]:
    """Cells get commas between them. Each opens with an empty phrase that has the heading of its column."""
    headings: list[str] = []
    row, in_table, last = [""], False, ""  # `last` is the row's last character that is no space
    for token in tokens:
        if token is Break.CELL:
            row, in_table = [*row[:MAX_COLUMNS], ""] if in_table or last else row, True
            continue
        if isinstance(token, Break):
            if last and len(row) != len(headings):
                headings = row if in_table else []
            row, in_table, last = [""], False, ""
        elif isinstance(token, str | Phrase):
            if isinstance(token, str):
                token = (token if row[-1] else token.lstrip()) if in_table else CHECK_MARK.sub(" ", token)
            words = token if isinstance(token, str) else token.written
            if words.strip() and not row[-1]:
                yield "" if not last else " " if last in ",.;:!?，。；：！？" else ", "
                yield from (
                    Phrase("", "", heading=each.strip()) for each in headings[len(row) - 1 : len(row)]
                )
            row[-1] = (row[-1] + words).lstrip()[:LONGEST_HEADING]
            last = words.rstrip()[-1:] or last
        yield token
