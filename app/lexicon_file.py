"""The lexicon as a CSV file, which a spreadsheet can open and save."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

from ..runtime.errors import BadInput, TooLarge
from ..runtime.messages import Message, message_of
from ..runtime.system.encoding import decode_text
from ..runtime.text.lexicon import checked_entry
from ..runtime.text.readings import LexiconEntry
from .readers.columns import SPREADSHEET_ERROR

LARGEST = 10_000_000  # bytes
HEADINGS = {
    "word": "word|words|term|grapheme|词|词语|詞語",
    "reading": "reading|pronunciation|alias|phoneme|读作|读法|读音|讀音",
    "language": "language|lang|语言|語言",
    "any_case": "any.?case",
}
SEPARATORS = ",;\t|，"
# A spreadsheet would run what starts so, even after a semicolon within a cell. An apostrophe keeps it text.
ACTIVE = """(?='*"*[=+@＝＋－＠-])"""
FORMULA, GUARD = re.compile(f"(?:^|(?<=;)){ACTIVE}"), re.compile(f"(?:^|(?<=;))'{ACTIVE}")


def to_csv(entries: Iterable[LexiconEntry]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(HEADINGS)
    for *cells, any_case in entries:
        writer.writerow([*(FORMULA.sub("'", str(cell)) for cell in cells), "yes" * bool(any_case)])
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte-order mark


def from_csv(data: bytes, name: str, encoding: str | None = None) -> list[LexiconEntry]:
    """Every entry, or an error for the first bad line. With no heading, the columns are in our order."""
    if len(data) > LARGEST:
        raise TooLarge("lexicon_file_large", name=name, most=LARGEST // 1_000_000)
    if data.startswith(b"PK\x03\x04"):
        raise BadInput("lexicon_file_not_csv", name=name)
    rows = _rows(decode_text(data, name, encoding), name)
    columns = list(HEADINGS)
    if headed := next((at for at, (_, cells) in enumerate(rows[:10], 1) if _is_heading(cells)), 0):
        columns, rows = [_column(cell) for cell in rows[headed - 1][1]], rows[headed:]
    elif rows and (_column(rows[0][1][0]) == "word" or len(set(map(_column, rows[0][1])) - {""}) > 1):
        raise BadInput("lexicon_file_columns", name=name)
    entries: dict[frozenset[tuple[str, str]], LexiconEntry] = {}
    for line, cells in rows:
        if _is_heading(cells):  # files were joined
            continue
        try:
            entry = _entry(columns, cells)
            if entries.setdefault(frozenset(entry.names), entry).reading != entry.reading:
                raise BadInput("lexicon_file_twice", word=entry.word)
        except BadInput as error:
            raise BadInput("lexicon_file_line", name=name, line=line, more=message_of(error)) from error
    if not entries:
        raise BadInput("file_empty", name=name)
    return list(entries.values())


def _rows(text: str, name: str) -> list[tuple[int, list[str]]]:
    """Those that are not blank, with their lines. The first row that has any separator tells which."""
    lines = list(io.StringIO(text.replace("\ufeff", "").rstrip("\0\x1a"), newline=None))
    lines = ["\n" if line.startswith(("sep=", "```")) else line for line in lines]
    first = next((line for line in lines if any(each in line for each in SEPARATORS)), "")
    reader = csv.reader(lines, delimiter=max(SEPARATORS, key=first.count), skipinitialspace=True, strict=True)
    try:
        return [
            (reader.line_num, [cell.strip() for cell in row]) for row in reader if any(map(str.strip, row))
        ]
    except csv.Error as error:
        raise BadInput(
            "lexicon_file_line", name=name, line=reader.line_num, more=Message("row_quote")
        ) from error


def _column(heading: str) -> str:
    heading = unicodedata.normalize("NFKC", heading).casefold()
    return next((name for name, pattern in HEADINGS.items() if re.fullmatch(pattern, heading)), "")


def _is_heading(cells: list[str]) -> bool:
    return {"word", "reading"} <= set(map(_column, cells))


def _entry(columns: list[str], cells: list[str]) -> LexiconEntry:
    if any(cells[len(columns) :]):
        raise BadInput("row_cells", separator=",")
    values = {column: GUARD.sub("", cell) for column, cell in zip(columns, cells, strict=False)}
    for column, value in values.items():
        if column and SPREADSHEET_ERROR.fullmatch(value):
            raise BadInput("row_cell_error", value=value, name=column)
    any_case = values.get("any_case", "").casefold() not in ("", "no", "false", "0", "否")
    return checked_entry(
        values.get("word", ""), values.get("reading", ""), values.get("language", ""), any_case
    )
