"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ...runtime.errors import BadInput, SpeechError
from ...runtime.messages import Message, Notify
from .cells import shown
from .columns import Row, find_header, items_below, no_header
from .item import Item


def read_workbook(path: Path, notify: Notify) -> Iterator[Item]:
    """The first visible sheet that has a text column."""
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it drops
    try:
        with (
            path.open("rb") as file,  # given a path, openpyxl goes by its suffix
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            tables = [(sheet, header) for sheet in sheets if (header := find_header(_rows(sheet)))]
            if not tables:
                raise no_header(path.name, _rows(sheets[0]))
            (sheet, header), *others = tables
            for other, _ in others:
                notify(Message("sheet_unused", name=other.title, title=sheet.title))
            yield from items_below(header, _rows(sheet), notify)
    except SpeechError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged file provokes
        raise BadInput("file_unreadable", name=path.name, kind="xlsx workbook", cause=error) from error


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too few rows
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(f"row {number}", [_shown(cell.value, cell.number_format or "") for cell in cells])


def _shown(value: object, number_format: str) -> str:
    return unescape(value) if isinstance(value, str) else shown(value, number_format)
