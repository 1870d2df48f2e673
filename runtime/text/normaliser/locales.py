"""A language's data: its cue words, its own words, and its units, currencies and symbols.

data/common.toml describes the format. Each .tsv has a row for a meaning and a column for a language.
"""

import csv
import functools
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

DATA = Path(__file__).with_name("data")
NAME = re.compile(r"\{([a-z_]+)\}")


class Locale:
    def __init__(self, file: str, column: str) -> None:
        self.data = data = _read(file)
        self.units, self.money, self.symbols, phrases = (
            (table(data["tables"][name], column) if name in data["tables"] else {}) | data.get(name, {})
            for name in ("units", "money", "symbols", "phrases")
        )
        self.words: dict[str, str] = data["words"] | phrases
        self.lists: dict[str, list[str]] = {name: words.split() for name, words in data["lists"].items()}
        self.abbreviations: dict[str, dict[str, str]] = {
            name: dict(pair.strip().split(" ", 1) for pair in pairs.split(","))
            for name, pairs in data["abbreviations"].items()
        }
        tables: dict[str, Iterable[str]] = {
            "units": self.units,
            "currency": self.money,
            "symbols": self.symbols,
            **self.lists,
        }
        tables |= {name: [*pairs, *pairs.values()] for name, pairs in self.abbreviations.items()}
        self._patterns = {name: any_of(words) for name, words in tables.items()} | data["patterns"]
        self.compile = functools.cache(self._compile)

    def _compile(self, pattern: str) -> re.Pattern[str]:
        # Where words have no spaces between them, \w and \b are about Latin letters and figures only.
        return re.compile(self._expanded(pattern), 0 if self.data["spaced"] else re.ASCII)

    def _expanded(self, pattern: str) -> str:
        pattern = re.sub(r"\n *", "", pattern)
        return NAME.sub(lambda name: f"(?:{self._expanded(self._patterns[name[1]])})", pattern)


@functools.cache
def locale(file: str, column: str) -> Locale:
    return Locale(file, column)


def table(name: str, column: str) -> dict[str, str]:
    """Written form -> words. A row's first cell lists its written forms, with spaces between them."""
    lines = (DATA / f"{name}.tsv").read_text("utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return {written: row[column] for row in rows for written in row["written"].split()}


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words` that fits."""
    longest_first = sorted(set(words), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"


def _read(file: str) -> dict[str, Any]:
    """A file adds to the cues of the one that it extends, and replaces its other entries."""
    own = tomllib.loads((DATA / f"{file}.toml").read_text("utf-8"))
    base = _read(own["extends"]) if "extends" in own else {"cues": {}}
    own["cues"] = {name: base["cues"].get(name, []) + cases for name, cases in own.get("cues", {}).items()}
    return base | {
        name: base.get(name, {}) | value if isinstance(value, dict) else value for name, value in own.items()
    }
