"""The user's own readings of words, saved as JSON."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import BadInput, Damaged, NotFound, TooLarge, Unavailable, near_matches
from ..messages import Message
from ..system.files import atomic_write, naming_full_disk
from ..system.privacy import group_shares
from ..validation import check_unicode
from .characters import has_words, printable, tidy
from .language import normalise_language
from .markup.tags import TAG
from .readings import LONGEST_WORD, LexiconEntry, Readings

FORMAT = 1
LONGEST = {"word": LONGEST_WORD, "reading": 200}  # characters
MAX_ENTRIES = 20_000
LOCK_SECONDS = 30

log = logging.getLogger(__name__)


class WordTaken(BadInput):
    code, status = "exists", 409


class Lexicon:
    """Safe to share between threads and processes; each use sees the latest file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._loaded: tuple[object, Readings | Damaged] = (None, Readings())
        self._last_complaint = ""

    def entries(self) -> list[LexiconEntry]:
        return list(self._load().entries)

    def readings(self) -> Readings:
        """For speaking, which goes on without a lexicon that cannot be read."""
        try:
            return self._load()
        except Damaged as error:
            if str(error) != self._last_complaint:
                self._last_complaint = str(error)
                log.warning("Speaking without the lexicon. %s", error)
            return Readings()

    def add(
        self,
        word: str,
        reading: str,
        language: str = "auto",
        *,
        any_case: bool = False,
        replaces: Iterable[LexiconEntry] | None = None,
    ) -> LexiconEntry:
        """Save a reading, in place of any that the word had in that language.

        With `replaces`, those entries go in the same write, if they are unchanged, and no other is lost.
        """
        entry = checked_entry(word, reading, language, any_case)
        self.update([entry], replaces=replaces)
        return entry

    def update(self, new: Sequence[LexiconEntry], *, replaces: Iterable[LexiconEntry] | None = None) -> None:
        """Save checked entries, all or none."""
        gone = {old[:3] for old in replaces or ()}
        by_name = {name: entry for entry in new for name in entry.names}
        with self._editing() as entries:
            kept = []
            for other in (entry for entry in entries if entry[:3] not in gone):
                rival = next(filter(None, map(by_name.get, other.names)), None)
                if rival and replaces is not None and rival.reading != other.reading:
                    raise WordTaken("word_taken", field="word", **other.fields())
                kept += [] if rival else [other]
            entries[:] = [*kept, *dict.fromkeys(by_name.values())]
            if len(entries) > MAX_ENTRIES:
                raise TooLarge("lexicon_full", most=MAX_ENTRIES)

    def remove(self, word: str, language: str = "auto") -> None:
        unwanted = LexiconEntry(_checked(word, "word"), "", normalise_language(language, None))
        with self._editing() as entries:
            kept = [entry for entry in entries if not entry.names & unwanted.names]
            if kept == entries:
                others = [entry.language for entry in entries if entry.word == unwanted.word]
                remedy = near_matches(unwanted.word, (entry.word for entry in entries))
                if others:
                    remedy = {"more": Message("entry_elsewhere", languages=", ".join(others))}
                raise NotFound("entry_gone", word=word, language=unwanted.language, field="word", **remedy)
            entries[:] = kept

    @contextmanager
    def _editing(self) -> Iterator[list[LexiconEntry]]:
        from filelock import FileLock, Timeout

        try:
            with naming_full_disk(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=LOCK_SECONDS):
                    yield (entries := self._read())
                    stored = {"format": FORMAT, "entries": [entry._asdict() for entry in entries]}
                    with atomic_write(self.path, private=not group_shares(self.path.parent)) as file:
                        file.write(json.dumps(stored, ensure_ascii=False, indent=1).encode() + b"\n")
                    self._loaded = (None, Readings())
        except Timeout as error:
            raise Unavailable("lexicon_locked") from error

    def _load(self) -> Readings:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return Readings()
        except OSError as error:
            raise self._damaged(error) from error
        stamp, loaded = (status.st_ino, status.st_mtime_ns, status.st_size), self._loaded
        if loaded[0] != stamp:
            try:
                loaded = self._loaded = (stamp, Readings(self._read()))
            except Damaged as error:
                if not isinstance(error.__cause__, OSError):  # which may pass while the file stays the same
                    self._loaded = (stamp, error.anew())
                raise
        if isinstance(loaded[1], Damaged):
            raise loaded[1].anew()
        return loaded[1]

    def _read(self) -> list[LexiconEntry]:
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["format"] != FORMAT:
                raise Damaged("file_newer", name=self.path.name, found=stored["format"], format=FORMAT)
            return [_stored_entry(row, number) for number, row in enumerate(stored["entries"], 1)]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> Damaged:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        return Damaged("lexicon_damaged", name=self.path.name, cause=cause)


def _stored_entry(row: dict[str, Any], number: int) -> LexiconEntry:
    """With no `any_case` it means what it did when saved: only a word all in capitals has a case."""
    try:
        any_case = bool(row.get("any_case", not str(row["word"]).isupper()))
        return checked_entry(row["word"], row["reading"], row.get("language", "auto"), any_case)
    except (KeyError, TypeError, BadInput) as error:
        cause = error if isinstance(error, BadInput) else "it needs a word and a reading"
        raise ValueError(f"in entry {number}, {cause}") from error


def checked_entry(word: str, reading: str, language: str, any_case: bool = False) -> LexiconEntry:
    word, language = _checked(word, "word"), normalise_language(language, None)
    entry = LexiconEntry(word, _checked(reading, "reading"), language, any_case and word != word.lower())
    if TAG.search(reading):
        raise BadInput("reading_has_tag", word=entry.word, field="reading")
    if not has_words(entry.reading):
        raise BadInput("reading_empty", word=entry.word, field="reading")
    return entry


def _checked(text: str, field: str) -> str:
    """The text as it would stand in a cleaned sentence."""
    if not isinstance(text, str):
        raise BadInput("not_a_string", name=field, field=field)
    check_unicode(text, field)
    if len(text) > LONGEST[field]:
        raise TooLarge("entry_too_long", most=LONGEST[field], name=field, field=field)
    if not (cleaned := tidy(printable(text))):
        raise BadInput("entry_empty", name=field, field=field)
    return cleaned
