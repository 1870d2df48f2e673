"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ...runtime.errors import BadInput, SpeechError, TooLarge
from ...runtime.messages import Message, Notify
from .cells import shown
from .columns import HEADER_WITHIN, Row, find_header, items_below, no_header
from .item import Item
from .limits import MAX_CHARACTERS, MAX_SHEET_ROWS, Archive


def read_workbook(path: Path, notify: Notify) -> Iterator[Item]:
    """The first visible sheet that has a text column."""
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it drops
    try:
        with Archive(path) as archive:
            archive.check(name for name in archive.namelist() if "/media/" not in name)
            parts = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
            archive.trees([name for name in parts if "sheets/" not in name])  # only to refuse too much
        with (
            path.open("rb") as file,  # given a path, openpyxl goes by its suffix
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            tables = [(sheet, header) for sheet in sheets if (header := find_header(_rows(sheet, path.name)))]
            if not tables:
                raise no_header(path.name, _rows(sheets[0], path.name))
            (sheet, header), *others = tables
            for other, _ in others:
                notify(Message("sheet_unused", name=other.title, title=sheet.title))
            yield from items_below(header, _rows(sheet, path.name), notify)
    except SpeechError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged file provokes
        raise BadInput("file_unreadable", name=path.name, kind="xlsx workbook", cause=error) from error


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    """An empty cell counts as a character, since a far one brings all those before it."""
    sheet.reset_dimensions()  # some programs record too few rows
    length = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        texts = [_shown(cell.value, cell.number_format or "") for cell in cells]
        length += len(texts) + sum(map(len, texts))
        if number > MAX_SHEET_ROWS or length > MAX_CHARACTERS:
            raise TooLarge("sheet_too_large", name=name, rows=MAX_SHEET_ROWS, most=MAX_CHARACTERS)
        if texts or number <= HEADER_WITHIN:
            yield Row(f"row {number}", texts)


def _shown(value: object, number_format: str) -> str:
    return unescape(value) if isinstance(value, str) else shown(value, number_format)
