"""The columns of a table, whatever kind of file holds it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ...runtime.errors import BadInput, near_matches
from ...runtime.messages import Message, Notify
from ...runtime.options import SpeechOptions
from .item import Item

COLUMNS = ("text", "id", *SpeechOptions.model_fields)
SYNONYMS = {"speaker": "voice", "lang": "language", "instruction": "instruct", "instructions": "instruct"}
HEADER_WITHIN = 50  # rows
SPREADSHEET_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?)")


class Row(NamedTuple):
    place: str
    cells: Sequence[str]
    problem: Message | None = None


def column_of(heading: str) -> str:
    name = unicodedata.normalize("NFKC", heading).strip().casefold()
    return SYNONYMS.get(name, name)


def known_columns(row: Row) -> int:
    """How many columns a header names; 0 if the row is no header."""
    names = set(map(column_of, row.cells))
    return len(names.intersection(COLUMNS)) if "text" in names else 0


def find_header(rows: Iterable[Row]) -> Row | None:
    """The first row that names a text column; a fuller one just below wins, as under a title "Text"."""
    top = list(islice(rows, HEADER_WITHIN))
    first = next((index for index, row in enumerate(top) if known_columns(row)), None)
    return None if first is None else max(top[first : first + 4], key=known_columns)


def no_header(name: str, rows: Iterable[Row]) -> BadInput:
    top = [[cell.strip() for cell in row.cells if cell.strip()] for row in islice(rows, HEADER_WITHIN)]
    if not (widest := max(top, key=len, default=[])):
        return BadInput("file_empty", name=name)
    return BadInput("no_text_column", name=name, header=", ".join(widest)[:120])


def items_below(header: Row, rows: Iterator[Row], notify: Notify) -> Iterator[Item]:
    names = [column_of(cell) for cell in header.cells]
    for name in COLUMNS:
        if names.count(name) > 1:
            raise BadInput("column_twice", name=name, place=header.place)
    for name in names:
        note_if_unknown(name, notify)
    for row in rows:
        if row.place == header.place:
            break
    for row in rows:
        repeats_header = len(names) > 1 and [column_of(cell) for cell in row.cells] == names
        if any(map(str.strip, row.cells)) and not repeats_header:
            yield item_of(row.place, dict(zip(names, row.cells, strict=False)), row.problem)


def note_if_unknown(name: str, notify: Notify) -> None:
    if name and name not in COLUMNS:
        notify(Message("column_unused", name=name[:40], **near_matches(name, COLUMNS)))


def item_of(place: str, cells: Mapping[str, str], problem: Message | None = None) -> Item:
    values = {name: value for name in COLUMNS if (value := cells.get(name, "").strip())}
    for name, value in values.items():
        if SPREADSHEET_ERROR.fullmatch(value):
            problem = problem or Message("row_cell_error", value=value, name=name)
    text, id = values.pop("text", ""), values.pop("id", "")
    return Item(
        place,
        text,
        id,
        options=values,
        problem=problem or (None if text else Message("row_empty")),
    )
