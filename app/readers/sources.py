"""Which kind of file a job is, and the items in it."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from ...runtime.errors import BadInput, NotFound
from ...runtime.messages import Message, Notify
from .chapters import chapters
from .columns import known_columns
from .delimited import find_layout, read_delimited
from .epub import epub_sections
from .item import Item
from .json_lines import read_json
from .plain_book import plain_sections, why_a_book
from .subtitles import TIMING, are_subtitles, read_subtitles
from .text_file import TextFile

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
MARKDOWN_SUFFIXES = (".md", ".markdown")
SUFFIX_KINDS = dict.fromkeys((".csv", ".tsv", *JSON_SUFFIXES), "table") | dict.fromkeys(
    MARKDOWN_SUFFIXES, "book"
)
ZIP = b"PK\x03\x04"
OTHER_FILES = {
    ZIP: "a damaged or unknown kind of zip archive",
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x1f\x8b": "a gzip archive",
    b"[Script Info]": "an ASS subtitle file",
    b"\xef\xbb\xbf[Script Info]": "an ASS subtitle file",
    b"RIFF": "a media file",
    b"<!doctype html": "a web page",
    b"<!DOCTYPE html": "a web page",
    b"<html": "a web page",
}


def read_items(
    path: Path, notify: Notify, *, kind: str | None = None, encoding: str | None = None, books: bool = True
) -> Iterator[Item]:
    """At least one item, read lazily. Without `books`, plain text is never guessed to be one."""
    if not path.exists():
        raise NotFound("no_file", path=path)
    if not path.is_file():
        raise BadInput("not_a_file", path=path)
    items = _archive_items(path, notify) or _text_items(TextFile(path, encoding, notify), notify, kind, books)
    first = next(items, None)
    if first is None:
        raise BadInput("file_empty", name=path.name)
    return chain([first], items)


def reading_of(path: Path, kind: str | None, encoding: str | None) -> tuple[str, str | None]:
    """The kind and the encoding that `read_items` takes a file for. An archive has no one encoding."""
    if archive := _archive_kind(path):
        return archive, None
    file = TextFile(path, encoding, lambda _: None)
    return kind or _guess_kind(file, lambda _: None, books=True), file.encoding


def _archive_items(path: Path, notify: Notify) -> Iterator[Item] | None:
    if (kind := _archive_kind(path)) == "table":
        from .workbook import read_workbook

        return read_workbook(path, notify)
    return chapters(epub_sections(path)) if kind else None


def _archive_kind(path: Path) -> str | None:
    """None for a text file. The content decides, since a suffix may lie."""
    with path.open("rb") as file:
        head = file.read(20)
    if head.startswith(ZIP):
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(path) as archive:
            if "META-INF/container.xml" in archive.NameToInfo:
                return "book"
            if any(name.startswith("xl/") for name in archive.namelist()):
                return "table"
    what = next((what for mark, what in OTHER_FILES.items() if head.startswith(mark)), None)
    if what or path.suffix.lower() in (".xlsx", ".epub"):
        raise BadInput("file_kind", name=path.name, what=what or "empty, damaged or misnamed")
    return None


def _text_items(file: TextFile, notify: Notify, kind: str | None, books: bool) -> Iterator[Item]:
    suffix = file.path.suffix.lower()
    kind = kind or _guess_kind(file, notify, books)
    if kind == "table":
        return (read_json if suffix in JSON_SUFFIXES or _is_json(file) else read_delimited)(file, notify)
    if kind == "subtitles":
        return read_subtitles(file)
    if kind == "lines":
        return (Item(f"line {number}", line.strip()) for number, line in enumerate(file, 1) if line.strip())
    if suffix in MARKDOWN_SUFFIXES:
        from .markdown_book import markdown_sections

        return chapters(markdown_sections(file))
    return chapters(plain_sections(file))


def _guess_kind(file: TextFile, notify: Notify, books: bool) -> str:
    if kind := SUFFIX_KINDS.get(file.path.suffix.lower()):
        return kind
    named_so = file.path.suffix.lower() in (".srt", ".vtt")
    if are_subtitles(file) or (named_so and any(map(TIMING.match, file))):
        return "subtitles"
    if _is_json(file) or _has_header(file):
        return "table"
    if not books:
        return "lines"
    if reason := why_a_book(file):
        notify(Message("read_as_book", name=file.name, reason=reason))
        return "book"
    notify(Message("read_as_lines", name=file.name))
    return "lines"


def _is_json(file: TextFile) -> bool:
    return any(line.lstrip().startswith('{"') for line in islice(file, 3))


def _has_header(file: TextFile) -> bool:
    """The word "text" in some line of prose does not make a table."""
    if not (layout := find_layout(file)):
        return False
    _, header = layout
    bare_names = all(len(cell.split()) <= 1 for cell in header.cells)
    return known_columns(header) > 1 or (header.place == "line 1" and bare_names)
