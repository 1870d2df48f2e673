"""Which kind of file a job is, and the items in it."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ...runtime.errors import BadInput, NotFound
from ...runtime.messages import Message, Notify
from . import subtitle_formats
from .book_details import Details, details_in
from .chapters import chapters
from .columns import known_columns
from .conversion import converted
from .delimited import find_layout, read_delimited
from .documents import html_blocks
from .epub import read_epub
from .formats import binary_format
from .gutenberg import without_boilerplate
from .html_book import html_sections
from .item import Item
from .json_lines import read_json
from .limits import within_limit
from .markdown_book import markdown_sections
from .plain_book import plain_sections, why_a_book
from .script import is_script, read_script
from .subtitles import read_subtitles
from .text_file import TextFile

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
MARKDOWN_SUFFIXES = (".md", ".markdown")
HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+)?(html|speak)\b", re.IGNORECASE | re.DOTALL)
ROOT_WITHIN = 30  # lines


class Source(NamedTuple):
    kind: str  # as `BatchOptions.kind` names them
    encoding: str | None  # only a text file has one
    details: Details
    items: Iterator[Item]  # at least one, read lazily


def read_source(
    path: Path,
    notify: Notify,
    *,
    kind: str | None = None,
    encoding: str | None = None,
    cast: Collection[str] = (),
    lists_only: bool = False,
) -> Source:
    """`cast` are the speakers who have been given voices, casefolded. `lists_only` takes prose for lines."""
    if not path.exists():
        raise NotFound("no_file", path=path)
    if not path.is_file():
        raise BadInput("not_a_file", path=path)
    if not (format := binary_format(path)):
        source = _text(TextFile(path, encoding, notify), notify, kind, cast, lists_only)
    elif format == "xlsx":
        from .workbook import read_workbook

        source = Source("table", None, Details(), read_workbook(path, notify))
    elif format == "epub":
        details, sections = read_epub(path)
        source = Source("book", None, details, within_limit(chapters(sections), path.name))
    else:
        source = _document(path, format, None, notify, kind, cast)
    if (first := next(source.items, None)) is None:
        raise BadInput("file_empty", name=path.name)
    details = source.details._replace(title=source.details.title or path.stem)
    return source._replace(details=details, items=chain([first], source.items))


def _document(
    path: Path, format: str, encoding: str | None, notify: Notify, kind: str | None, cast: Collection[str]
) -> Source:
    document = converted(path, format, encoding)
    for note in document.notes:
        notify(note)
    blocks = list(without_boilerplate(html_blocks(document.html), lambda block: block.text))
    paragraphs = [block.text for block in blocks]
    if kind == "script" or cast or (not kind and _seems_a_script(paragraphs, path.name, notify)):
        return Source("script", encoding, document.details, read_script(paragraphs, cast, "paragraph"))
    return Source("book", encoding, document.details, chapters(html_sections(blocks)))


def _text(
    file: TextFile, notify: Notify, kind: str | None, cast: Collection[str], lists_only: bool
) -> Source:
    suffix = file.path.suffix.lower()
    head = "".join(islice(file, ROOT_WITHIN))
    root = found[1].lower() if (found := ROOT.match(head)) else ""
    if kind in (None, "subtitles") and (other := subtitle_formats.OTHERS.match(head)):
        raise BadInput("subtitles_kind", name=file.name, format=other.lastgroup)
    if kind in (None, "book", "script") and (root == "html" or suffix in HTML_SUFFIXES):
        return _document(file.path, "html", file.encoding, notify, kind, cast)
    if not kind and root == "speak" and (text := "".join(file)).lower().count("<speak") == 1:
        return Source("lines", file.encoding, Details(), iter([Item("line 1", text.strip())]))
    match kind := kind or _guess_kind(file, notify, bool(cast), lists_only):
        case "table":
            items = (read_json if suffix in JSON_SUFFIXES or _is_json(file) else read_delimited)(file, notify)
        case "subtitles":
            items = read_subtitles(file, cast)
        case "script":
            items = read_script(without_boilerplate(file), cast)
        case "lines":
            items = (
                Item(f"line {number}", line.strip()) for number, line in enumerate(file, 1) if line.strip()
            )
        case _:
            items = chapters((markdown_sections if suffix in MARKDOWN_SUFFIXES else plain_sections)(file))
    return Source(kind, file.encoding, details_in(file), items)


def _guess_kind(file: TextFile, notify: Notify, has_cast: bool, lists_only: bool) -> str:
    suffix = file.path.suffix.lower()
    if suffix in (".csv", ".tsv", *JSON_SUFFIXES):
        return "table"
    if suffix in MARKDOWN_SUFFIXES:
        return "script" if has_cast or _seems_a_script(file, file.name, notify) else "book"
    named_so = suffix in subtitle_formats.SUFFIXES
    if subtitle_formats.are_subtitles(file) or (named_so and any(subtitle_formats.subtitles_in(file))):
        return "subtitles"
    if _is_json(file) or _has_header(file):
        return "table"
    if lists_only or has_cast:
        return "script" if has_cast else "lines"
    if _seems_a_script(file, file.name, notify):
        return "script"
    if reason := why_a_book(file):
        notify(Message("read_as_book", name=file.name, reason=reason))
        return "book"
    notify(Message("read_as_lines", name=file.name))
    return "lines"


def _seems_a_script(lines: Iterable[str], name: str, notify: Notify) -> bool:
    if found := is_script(lines):
        notify(Message("read_as_script", name=name))
    return found


def _is_json(file: TextFile) -> bool:
    return any(line.lstrip().startswith('{"') for line in islice(file, 3))


def _has_header(file: TextFile) -> bool:
    """The word "text" in some line of prose does not make a table."""
    if not (layout := find_layout(file)):
        return False
    _, header = layout
    bare_names = all(len(cell.split()) <= 1 for cell in header.cells)
    return known_columns(header) > 1 or (header.place == "line 1" and bare_names)
