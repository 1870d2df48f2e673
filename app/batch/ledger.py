"""The record of what an output folder holds. It survives any crash, and admits one run at a time."""

import json
import math
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...runtime.audio.captions import Cue
from ...runtime.errors import BadInput, Busy
from ...runtime.messages import Message, Notify, noted, notes, verbatim
from .names import folded

FORMAT = 2
# Before a fingerprint of format 1, until it is renewed. Audio from before tags had no paragraph pauses.
PAUSED, UNPAUSED = "old-", "older-"
LOCK_SECONDS = 1.0  # lets one of two runs that start together win
SCHEMA = """
    PRAGMA main.cache_size = 64; PRAGMA temp.cache_size = 64;
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, fingerprint TEXT, source TEXT, audio TEXT);
    CREATE INDEX IF NOT EXISTS by_fingerprint ON files (fingerprint);
    CREATE TEMP TABLE current (name TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS outputs (name TEXT PRIMARY KEY, sha256 BLOB);
    CREATE TABLE IF NOT EXISTS voices (source TEXT, role TEXT, voice TEXT, PRIMARY KEY (source, role));
"""
FORGET_UNREADABLE = """DELETE FROM files WHERE
    typeof(name) || typeof(fingerprint) || typeof(audio) != 'texttexttext'
    OR NOT readable(CAST(name AS BLOB), CAST(fingerprint AS BLOB), CAST(audio AS BLOB))"""


class Audio(NamedTuple):
    fingerprint: str  # of everything that decides the sound and the captions
    sha256: str
    seconds: float
    warnings: list[Message]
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
            notify(Message("ledger_damaged", path=path))
            path.replace(path.with_suffix(".damaged"))
            self._db = _connect(path)
        self._db.create_function("readable", 3, _is_readable)
        if lost := self._db.execute(FORGET_UNREADABLE).rowcount:
            notify(Message("records_damaged", lost=lost, path=path))
        (self.found_format,) = self._db.execute("PRAGMA user_version").fetchone()  # 0 if it is new

    @contextmanager
    def upgrading(self) -> Iterator[list[tuple[str, Audio]]]:
        """Bring a new or earlier ledger to this format, along with the caller's changes. Gives its files."""
        with self._db:
            self._db.execute("BEGIN")
            files = []
            for name, stored in self._db.execute("SELECT name, audio FROM files").fetchall():
                audio, has_tags = _audio(stored), len(json.loads(stored)) == len(Audio._fields)
                self._refingerprint(name, audio, (PAUSED if has_tags else UNPAUSED) + audio.fingerprint)
                files.append((name, audio))
            yield files
            self._db.execute(f"PRAGMA user_version = {FORMAT}")

    def has_old_fingerprints(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM files WHERE fingerprint GLOB 'old*'").fetchone())

    def refingerprint(self, old: str, new: str, holds: Callable[[Audio], bool]) -> None:
        for name, stored in self._db.execute(
            "SELECT name, audio FROM files WHERE fingerprint = ?", [old]
        ).fetchall():
            if holds(audio := _audio(stored)):
                self._refingerprint(name, audio, new)

    def output(self, name: str) -> str | None:
        """The hash of what was last written under this name: None if nothing was, and empty if it is lost."""
        row = self._db.execute("SELECT hex(sha256) FROM outputs WHERE name = ?", [folded(name)]).fetchone()
        return row[0].lower() if row else None

    def note_output(self, name: str, sha256: str) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO outputs VALUES (?, ?)", [folded(name), bytes.fromhex(sha256)]
        )

    def voices(self) -> dict[str, str]:
        """The voice that was chosen for each role of this input."""
        return dict(self._db.execute("SELECT role, voice FROM voices WHERE source = ?", [self._source]))

    def keep_voices(self, voices: Mapping[str, str]) -> None:
        rows = [(self._source, *each) for each in voices.items()]
        self._db.executemany("INSERT OR IGNORE INTO voices VALUES (?, ?, ?)", rows)

    def get(self, name: str) -> Audio | None:
        row = self._db.execute("SELECT audio FROM files WHERE name = ?", [name]).fetchone()
        return _audio(row[0]) if row else None

    def holder(self, fingerprint: str) -> tuple[str, Audio] | None:
        """The latest file recorded with this fingerprint."""
        query = "SELECT name, audio FROM files WHERE fingerprint = ? ORDER BY rowid DESC LIMIT 1"
        row = self._db.execute(query, [fingerprint]).fetchone()
        return (row[0], _audio(row[1])) if row else None

    def put(self, name: str, audio: Audio) -> None:
        values = [name, audio.fingerprint, self._source, _stored(audio)]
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

    def _refingerprint(self, name: str, audio: Audio, fingerprint: str) -> None:
        values = [fingerprint, _stored(audio._replace(fingerprint=fingerprint)), name]
        self._db.execute("UPDATE files SET fingerprint = ?, audio = ? WHERE name = ?", values)


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)
    try:
        # The lock lasts until the process ends, however it ends. It also lets WAL work on a network disk.
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise BadInput("ledger_newer", path=path, version=version, format=FORMAT)
        db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {SCHEMA}")
        if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            damage = sqlite3.DatabaseError("malformed")
            damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise damage
    except BaseException as error:
        db.close()
        if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
            raise Busy("batch_running", folder=path.parents[1]) from None
        raise
    return db


def _stored(audio: Audio) -> str:
    return json.dumps([*audio[:3], notes(audio.warnings), *audio[4:]])


def _audio(stored: str) -> Audio:
    fingerprint, sha256, seconds, warnings, cues, *tags = json.loads(stored)  # older records have no tags
    cues = [Cue(float(start), float(end), str(text)) for start, end, text in cues]
    # Older records have a warning's words, and not its code.
    warnings = [verbatim(each) if isinstance(each, str) else noted(each) for each in warnings]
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
