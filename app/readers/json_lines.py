"""JSON Lines, or one JSON array: an object, or just a string, for each row."""

import json
from collections.abc import Iterator

from ...runtime.errors import BadInput
from ...runtime.messages import Message, Notify
from .columns import COLUMNS, column_of, item_of, note_if_unknown
from .item import Item
from .text_file import TextFile

MAX_NOTES = 20  # unused keys to mention
NOT_DATA = ("//", "#", "```")
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=str, strict=False
)  # numbers as typed


def read_json(file: TextFile, notify: Notify) -> Iterator[Item]:
    mentioned: set[str] = set()
    for place, record in _records(file):
        if isinstance(record, Item):
            yield record
            continue
        if not isinstance(record, dict | str):
            yield Item(place, problem=Message("row_json"))
            continue
        pairs = record.items() if isinstance(record, dict) else [("text", record)]
        cells = {column_of(key): value for key, value in pairs if value is not None}
        for name in sorted(cells.keys() - mentioned)[: MAX_NOTES - len(mentioned)]:
            mentioned.add(name)
            note_if_unknown(name, notify)
        wrong = next((name for name in COLUMNS if not isinstance(cells.get(name, ""), str)), None)
        strings = {name: value for name, value in cells.items() if isinstance(value, str)}
        yield item_of(place, strings, Message("row_json_value", name=wrong) if wrong else None)


def _records(file: TextFile) -> Iterator[tuple[str, object]]:
    lines = ((number, line.strip()) for number, line in enumerate(file, 1))
    data = ((number, line) for number, line in lines if line and not line.startswith(NOT_DATA))
    for index, (number, line) in enumerate(data):
        if index == 0 and (line.startswith("[") or line == "{"):
            yield from _whole(file)
            return
        place = f"line {number}"
        try:
            yield place, DECODER.decode(line.removesuffix(","))
        except (ValueError, RecursionError) as error:
            yield (
                place,
                Item(
                    place,
                    line,
                    problem=Message("row_json_syntax", cause=getattr(error, "msg", error)),
                ),
            )


def _whole(file: TextFile) -> Iterator[tuple[str, object]]:
    try:
        document = DECODER.decode("".join("\n" if line.startswith(NOT_DATA) else line for line in file))
    except (ValueError, RecursionError) as error:
        raise BadInput("json_unreadable", name=file.name, cause=error) from None
    for number, record in enumerate(document if isinstance(document, list) else [document], 1):
        yield f"item {number}", record
