"""A job's rows, their file names and what became of them, kept on disk so that memory stays flat.

The input is read once, at the start: it may be edited while the job runs.
"""

import hashlib
import json
import pickle
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...runtime.messages import Message
from ..readers.item import Item
from .names import bare_id, folded, stem_of


class PlannedRow(NamedTuple):
    number: int
    item: Item
    stem: str  # of its file's name; empty if another row has that name
    label: str  # by which it is known again when other rows come and go


class Result(NamedTuple):
    status: str = "pending"  # or "done", "failed", "skipped"
    file: str = ""
    seconds: float = 0.0
    voice: str = ""
    message: str = ""


def weight_of(text: str) -> int:
    """Bytes track speaking time across scripts better than characters do."""
    return len(text.encode(errors="replace"))


class Plan:
    def __init__(self, items: Iterable[Item], taken: str = "", *, subfolders: bool = False) -> None:
        """`taken` is a stem that no row may have."""
        # A file that goes when the process does.
        self._db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._db.executescript(
            """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = 64;
            CREATE TABLE rows (
                number INTEGER PRIMARY KEY, item BLOB, stem TEXT, key TEXT UNIQUE, result TEXT, label TEXT
            );
            CREATE TABLE labels (label TEXT PRIMARY KEY, count INTEGER);"""
        )
        self._taken, self._subfolders = folded(taken), subfolders
        self._reading = threading.Lock()  # threads would share one prepared statement
        self.count = 0
        for item in items:
            self.count += 1
            values = [pickle.dumps(item), self._label(item)]  # JSON would lose a parsed text's tokens
            self._db.execute("INSERT INTO rows (item, label, stem) VALUES (?, ?, '')", values)
        self._name_rows()

    def __iter__(self) -> Iterator[PlannedRow]:
        """The rows that are still to do."""
        return (entry for entry, result in self.results() if result.status == "pending")

    def choose(self, wanted: Callable[[int], bool]) -> None:
        """Skip the other rows, which keep their numbers and names."""
        for entry in self:
            if not wanted(entry.number):
                self.conclude(entry, Result("skipped"))

    def conclude(self, entry: PlannedRow, result: Result) -> None:
        self._db.execute("UPDATE rows SET result = ? WHERE number = ?", [json.dumps(result), entry.number])

    def results(self) -> Iterator[tuple[PlannedRow, Result]]:
        query = "SELECT item, stem, label, result FROM rows WHERE number = ?"
        for number in range(1, self.count + 1):
            with self._reading:
                item, stem, label, result = self._db.execute(query, [number]).fetchone()
            yield PlannedRow(number, pickle.loads(item), stem, label), Result(*json.loads(result or "[]"))

    def close(self) -> None:
        self._db.close()

    def _label(self, item: Item) -> str:
        name = item.id or (item.named(item.text) if item.title is None else item.title)
        label = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
        query = "INSERT INTO labels VALUES (?, 1) ON CONFLICT (label) DO UPDATE SET count = count + 1"
        self._db.execute(query, [label])
        (count,) = self._db.execute("SELECT count FROM labels WHERE label = ?", [label]).fetchone()
        return f"{label}-{count}"

    def _name_rows(self) -> None:
        """Ids that are fit to be names choose first, so that no name that we make up takes one's place."""
        for as_typed in (True, False):
            for number, item, named, _ in self:
                stem = stem_of(item, number, self.count, self._subfolders)
                if not named and (stem == bare_id(item.id)) == as_typed:
                    while not item.id and self._owner(stem):
                        stem += "_"
                    self._claim(number, item, stem)

    def _claim(self, number: int, item: Item, stem: str) -> None:
        if owner := self._owner(stem):
            problem = item.problem or Message("row_id_taken", id=item.id[:60], owner=owner)
            refused = pickle.dumps(replace(item, problem=problem))
            self._db.execute("UPDATE rows SET item = ? WHERE number = ?", [refused, number])
        else:
            self._db.execute(
                "UPDATE rows SET stem = ?, key = ? WHERE number = ?", [stem, folded(stem), number]
            )

    def _owner(self, stem: str) -> str | None:
        if folded(stem) == self._taken:
            return "the input file"
        row = self._db.execute("SELECT item FROM rows WHERE key = ?", [folded(stem)]).fetchone()
        return f"the file of {pickle.loads(row[0]).place}" if row else None
