"""A tokenizer's vocab.json and merges.txt, checked, as the arrays that the runtime's `Bpe` reads."""

from pathlib import Path

import numpy as np

from ...runtime.errors import BadInput
from ...runtime.voices.voice import Arrays
from .configuration import load
from .files import check_present

PRINTABLE = (*range(33, 127), *range(161, 173), *range(174, 256))  # bytes that are spelled as themselves


def read_bpe(folder: Path, table_rows: int) -> Arrays:
    """`table_rows` is the length of the embedding table that the ids are for."""
    vocabulary, path = _read_vocabulary(folder / "vocab.json", table_rows), folder / "merges.txt"
    others = (chr(code) for code in range(256, 512))
    spellings = [chr(byte) if byte in PRINTABLE else next(others) for byte in range(256)]
    if not all(piece in vocabulary for piece in spellings):
        raise BadInput("not_byte_level", path=folder / "vocab.json")
    merges = []
    for number, line in enumerate(_text(path).split("\n"), 1):
        if not (halves := line.split()) or line.startswith("#version"):
            continue
        pieces = [*halves, "".join(halves)]
        if len(halves) != 2 or not all(piece in vocabulary for piece in pieces):
            raise BadInput("bad_merge", path=path, number=number)
        merges.append([vocabulary[piece] for piece in pieces])
    return {
        "bytes": np.array([vocabulary[piece] for piece in spellings], np.int32),
        "merges": np.array(merges, np.int32).reshape(-1, 3),
    }


def _read_vocabulary(path: Path, table_rows: int) -> dict[str, int]:
    vocabulary = load(path)
    if not isinstance(vocabulary, dict) or not all(
        type(token) is int and 0 <= token < table_rows for token in vocabulary.values()
    ):
        raise BadInput("bad_vocabulary", path=path, table_rows=table_rows)
    return vocabulary


def _text(path: Path) -> str:
    check_present(path)
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput("not_whole", path=path, kind="UTF-8") from error
