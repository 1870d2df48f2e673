"""A text file that can be read many times, a line at a time."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...runtime.messages import Notify
from ...runtime.system.encoding import NAME_THE_ENCODING, decode_with_codec

TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
UNSEEN = dict.fromkeys(map(ord, "\0\x1a\ufeff"))  # padding, DOS's end of file, and marks of joined files


class TextFile:
    def __init__(self, path: Path, encoding: str | None, notify: Notify) -> None:
        """Refuses a file that cannot be decoded to its end."""
        self.path, self.name = path, path.name
        _, self.encoding = decode_with_codec(
            path.read_bytes(), path.name, encoding, NAME_THE_ENCODING, notify
        )

    def __iter__(self) -> Iterator[str]:
        """Lines that end in \\n, whatever ended them in the file."""
        with self.path.open(encoding=self.encoding) as file:
            for line in file:
                yield TERMINAL_COLOUR.sub("", line.translate(UNSEEN))
