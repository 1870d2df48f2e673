"""CSV and TSV, with any of the usual separators."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from ...runtime.messages import Message, Notify
from .columns import (
    COLUMNS,
    HEADER_WITHIN,
    Row,
    column_of,
    find_header,
    items_below,
    known_columns,
    no_header,
)
from .item import Item
from .text_file import TextFile

SEPARATORS = ",;\t|，"
LONGEST_CELL = 2_000_000  # characters; it also bounds how far an unclosed quote is followed


def find_layout(file: TextFile) -> tuple[str, Row] | None:
    """The separator under which the header names the most columns, and that header."""
    headers = ((each, find_header(_rows(islice(file, 4 * HEADER_WITHIN), each))) for each in SEPARATORS)
    found = [(separator, header) for separator, header in headers if header]
    return max(found, key=lambda each: (known_columns(each[1]), len(each[1].cells)), default=None)


def read_delimited(file: TextFile, notify: Notify) -> Iterator[Item]:
    if not (layout := find_layout(file)):
        raise no_header(file.name, _rows(file, ","))
    separator, header = layout
    return items_below(header, (_fitted(row, header, separator) for row in _rows(file, separator)), notify)


def _fitted(row: Row, header: Row, separator: str) -> Row:
    """Surplus cells mean a separator inside unquoted text, which must not be cut short there."""
    width = len(header.cells)
    if width == 1:
        return row._replace(cells=[separator.join(row.cells).rstrip(separator)])
    names = [column_of(cell) for cell in header.cells]
    while not names[-1]:
        names.pop()
    # The rest of a text would be noticed in a column that is used, but not in another.
    unchecked = any(name not in COLUMNS for name in names[names.index("text") + 1 :][:1])
    if any(map(str.strip, row.cells[len(names) :])) or (unchecked and len(row.cells) > width):
        return row._replace(problem=row.problem or Message("row_cells", separator=separator))
    return row


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Quoted cells may span lines, but one stray quote spoils only its own line."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    numbered = enumerate(lines, 1)
    put_back: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    failed_at = 0  # a quote that is left open above this line would only fail here again

    def feed() -> Iterator[str]:
        while entry := (put_back.popleft() if put_back else next(numbered, None)):
            taken.append(entry)
            yield entry[1]
            if entry[0] < failed_at:
                return

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True), None)
        except csv.Error:
            failed_at = max(failed_at, taken[-1][0])
            put_back.extendleft(reversed(taken[1:]))
            yield _badly_quoted(*taken[0], separator)
            continue
        if cells is None:
            return
        number, line = taken[0]
        if len(taken) == 1 and '"' not in line:  # as typed, with the spaces after a text's own commas
            cells = line.rstrip("\n").split(separator)
        if not line.startswith("```"):  # the fence around a table copied from a chat
            yield Row(f"line {number}", cells)


def _badly_quoted(number: int, line: str, separator: str) -> Row:
    """Programs that write TSV, and people, leave a text's own quotes as they are: "Hello," she said."""
    cells: list[list[str]] = []
    quotes = 0  # so far, in a cell that opens with one
    for part in line.rstrip("\n").split(separator):
        if quotes % 2:
            cells[-1].append(part)
            quotes += part.count('"')
        else:
            cells.append([part])
            quotes = part.count('"') if part.lstrip().startswith('"') else 0
    texts = [separator.join(parts) for parts in cells]
    if quotes % 2:
        return Row(f"line {number}", texts, Message("row_quote"))
    return Row(f"line {number}", [_unquoted(text.strip()) for text in texts])


def _unquoted(cell: str) -> str:
    inner = cell[1:-1]
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if quoted else cell
