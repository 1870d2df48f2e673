"""Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ...runtime.errors import BadInput, SpeechError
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
                notify(f"Only the sheet {sheet.title!r} is read, not {other.title!r}.")
            yield from items_below(header, _rows(sheet), notify)
    except SpeechError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged file provokes
        raise BadInput(f"{path.name} is not a readable xlsx workbook: {error}") from error


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too few rows
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(f"row {number}", [_shown(cell.value, cell.number_format or "") for cell in cells])


def _shown(value: object, number_format: str) -> str:
    """A cell much as the spreadsheet shows it."""
    match value:
        case None:
            return ""
        case str():
            return unescape(value)
        case bool():
            return str(value).upper()
        case int() | float() if number_format.endswith("%"):
            return f"{value * 100:.15g}%"
        case int() | float() if re.fullmatch("0+", number_format) and value == int(value):
            return f"{int(value):0{len(number_format)}}"
        case float():
            return f"{value:.15g}"
        case datetime.datetime() | datetime.time():
            return str(value).removesuffix(" 00:00:00").removesuffix(":00")
    return str(value)
