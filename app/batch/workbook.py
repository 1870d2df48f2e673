"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ...runtime.errors import BadInput, SpeechError
from ...runtime.messages import Message
from ...runtime.text.cells import shown
from .columns import Row, find_header, items_below, no_header
from .item import Item, Notify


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
                note = f"Only the sheet {sheet.title!r} is read, not {other.title!r}."
                notify(Message(note, "sheet_unused", name=other.title))
            yield from items_below(header, _rows(sheet), notify)
    except SpeechError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged file provokes
        problem = f"{path.name} is not a readable xlsx workbook: {error}"
        raise BadInput(Message(problem, "file_unreadable", name=path.name)) from error


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too few rows
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(f"row {number}", [_shown(cell.value, cell.number_format or "") for cell in cells])


def _shown(value: object, number_format: str) -> str:
    return unescape(value) if isinstance(value, str) else shown(value, number_format)
