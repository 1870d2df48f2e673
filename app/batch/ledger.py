"""The record of what an output folder holds. It survives any crash, and admits one run at a time."""

import json
import math
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...runtime.audio.captions import Cue
from ...runtime.errors import BadInput, Busy
from ...runtime.messages import noted, notes
from .item import Notify

FORMAT = 1
LOCK_SECONDS = 1.0  # lets one of two runs that start together win
SCHEMA = f"""
    PRAGMA main.cache_size = 64; PRAGMA temp.cache_size = 64;
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, fingerprint TEXT, source TEXT, audio TEXT);
    CREATE INDEX IF NOT EXISTS by_fingerprint ON files (fingerprint);
    CREATE TEMP TABLE current (name TEXT PRIMARY KEY);
    PRAGMA user_version = {FORMAT};
"""
FORGET_UNREADABLE = """DELETE FROM files WHERE
    typeof(name) || typeof(fingerprint) || typeof(audio) != 'texttexttext'
    OR NOT readable(CAST(name AS BLOB), CAST(fingerprint AS BLOB), CAST(audio AS BLOB))"""


class Audio(NamedTuple):
    fingerprint: str  # of everything that decides the sound and the captions
    sha256: str
    seconds: float
    warnings: list[str]
    cues: list[Cue]
    tags: dict[str, str]


class Ledger:
    def __init__(self, path: Path, source: str, notify: Notify) -> None:
        """`source` names the input, since several may share a folder."""
        self._source = ascii(source)
        try:
            self._db = _connect(path)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            notify(f"{path} is damaged, so every file will be made again.")
            path.replace(path.with_suffix(".damaged"))
            self._db = _connect(path)
        self._db.create_function("readable", 3, _is_readable)
        if lost := self._db.execute(FORGET_UNREADABLE).rowcount:
            notify(f"{lost:,} record(s) in {path} are damaged, so their files will be made again.")

    def get(self, name: str) -> Audio | None:
        row = self._db.execute("SELECT audio FROM files WHERE name = ?", [name]).fetchone()
        return _audio(row[0]) if row else None

    def holder(self, fingerprint: str) -> tuple[str, Audio] | None:
        """The latest file recorded with this fingerprint."""
        query = "SELECT name, audio FROM files WHERE fingerprint = ? ORDER BY rowid DESC LIMIT 1"
        row = self._db.execute(query, [fingerprint]).fetchone()
        return (row[0], _audio(row[1])) if row else None

    def put(self, name: str, audio: Audio) -> None:
        stored = json.dumps([*audio[:3], notes(audio.warnings), *audio[4:]])
        values = [name, audio.fingerprint, self._source, stored]
        self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", values)

    def forget(self, name: str) -> None:
        self._db.execute("DELETE FROM files WHERE name = ?", [name])

    def mark_current(self, name: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO current VALUES (?)", [name])

    def leftovers(self) -> Iterator[tuple[str, str | None]]:
        """Each earlier file of this input that this run has no use for, and a current one with its audio."""
        query = """SELECT name,
                (SELECT name FROM files JOIN current USING (name) WHERE fingerprint = old.fingerprint)
            FROM files AS old WHERE name > ? AND source = ? AND name NOT IN current ORDER BY name LIMIT 1"""
        name = ""
        while row := self._db.execute(query, [name, self._source]).fetchone():
            name, twin = row
            yield name, twin

    def close(self) -> None:
        self._db.close()


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)
    try:
        # The lock lasts until the process ends, however it ends. It also lets WAL work on a network disk.
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise BadInput(
                f"{path} has format {version}, and this release reads format {FORMAT}. "
                "Upgrade CosyVoice Lite, or choose another folder."
            )
        db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {SCHEMA}")
        if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            damage = sqlite3.DatabaseError("malformed")
            damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise damage
    except BaseException as error:
        db.close()
        if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
            raise Busy(
                f"Another batch is running in {path.parents[1]}. Let it end, or choose another folder."
            ) from None
        raise
    return db


def _audio(stored: str) -> Audio:
    fingerprint, sha256, seconds, warnings, cues, *tags = json.loads(stored)  # older records have no tags
    cues = [Cue(float(start), float(end), str(text)) for start, end, text in cues]
    warnings = [each if isinstance(each, str) else noted(each) for each in warnings]  # nor any codes
    return Audio(fingerprint, sha256, float(seconds), warnings, cues, dict(*tags))


def _is_readable(name: bytes, fingerprint: bytes, stored: bytes) -> bool:
    """SQLite checks its pages, but not what their cells hold."""
    try:
        audio = _audio(stored.decode())
        times = audio.seconds + sum(cue.start + cue.end for cue in audio.cues)
        return (
            "\0" not in name.decode() and audio.fingerprint == fingerprint.decode() and math.isfinite(times)
        )
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        return False
