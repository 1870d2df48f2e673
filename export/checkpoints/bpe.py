"""A tokenizer's vocab.json and merges.txt, checked, as the arrays that the runtime's `Bpe` reads."""

import json
from pathlib import Path

import numpy as np

from ...runtime.errors import BadInput
from ...runtime.voices.voice import Arrays
from .files import check_present

PRINTABLE = (*range(33, 127), *range(161, 173), *range(174, 256))  # bytes that are spelled as themselves


def read_bpe(folder: Path, table_rows: int) -> Arrays:
    """`table_rows` is the length of the embedding table that the ids are for."""
    vocabulary, path = _read_vocabulary(folder / "vocab.json", table_rows), folder / "merges.txt"
    others = (chr(code) for code in range(256, 512))
    spellings = [chr(byte) if byte in PRINTABLE else next(others) for byte in range(256)]
    if not all(piece in vocabulary for piece in spellings):
        raise BadInput(f"{folder / 'vocab.json'} is not a byte-level vocabulary: it lacks some bytes.")
    merges = []
    for number, line in enumerate(_text(path).split("\n"), 1):
        if not (halves := line.split()) or line.startswith("#version"):
            continue
        pieces = [*halves, "".join(halves)]
        if len(halves) != 2 or not all(piece in vocabulary for piece in pieces):
            raise BadInput(f"{path}, line {number}, is not a pair that vocab.json has. Download both again.")
        merges.append([vocabulary[piece] for piece in pieces])
    return {
        "bytes": np.array([vocabulary[piece] for piece in spellings], np.int32),
        "merges": np.array(merges, np.int32).reshape(-1, 3),
    }


def _read_vocabulary(path: Path, table_rows: int) -> dict[str, int]:
    try:
        vocabulary = json.loads(_text(path))
    except ValueError as error:
        raise BadInput(f"{path} is truncated, or is not JSON ({error}). Download it again.") from error
    if not isinstance(vocabulary, dict) or not all(
        type(token) is int and 0 <= token < table_rows for token in vocabulary.values()
    ):
        raise BadInput(f"{path} does not map pieces of text to the model's {table_rows:,} tokens.")
    return vocabulary


def _text(path: Path) -> str:
    check_present(path)
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is truncated, or is not UTF-8. Download it again.") from error
