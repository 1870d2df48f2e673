"""A text file that can be read many times, a line at a time."""

from collections.abc import Iterator
from pathlib import Path

from .charsets import find_encoding

UNSEEN = dict.fromkeys(map(ord, "\0\x1a\ufeff"))  # padding, DOS's end of file, and marks of joined files


class TextFile:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.name = path, path.name
        with path.open("rb") as file:
            self._codec = find_encoding(file, path.name, encoding)

    def __iter__(self) -> Iterator[str]:
        """Lines that end in \\n, whatever ended them in the file."""
        with self.path.open(encoding=self._codec) as file:
            for line in file:
                yield line.translate(UNSEEN)
