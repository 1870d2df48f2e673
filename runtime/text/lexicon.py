from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    word: str
    reading: str
    language: str = "auto"


class Lexicon:
    def __init__(self, path: Path) -> None:
        self.path = path

    def entries(self) -> list[Entry]:
        return []
