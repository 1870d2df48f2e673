"""The user's own readings of words, saved as JSON."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import BadInput, Damaged, NotFound, TooLarge, Unavailable, near_matches
from ..messages import Message
from ..system.files import atomic_write, naming_full_disk
from ..system.privacy import group_shares
from ..validation import check_unicode
from .characters import has_words, printable, tidy
from .language import normalise_language
from .markup.tokens import TAG
from .readings import LONGEST_WORD, LexiconEntry, Readings, folded
from .tags import untagged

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
        replaces: Iterable[LexiconEntry] | None = None,
    ) -> LexiconEntry:
        """Save a reading, in place of any that the word had in that language.

        With `replaces`, those entries go in the same write, if they are unchanged, and no other is lost.
        """
        entry = _entry(word, reading, language)
        with self._editing() as entries:
            if replaces is not None:
                _make_room(entry, entries, replaces)
            for key in _alike(entry, entries):
                if key != _key(entry):
                    del entries[key]
            entries[_key(entry)] = entry
            if len(entries) > MAX_ENTRIES:
                raise TooLarge("lexicon_full", most=MAX_ENTRIES)
        return entry

    def remove(self, word: str, language: str = "auto") -> None:
        unwanted = LexiconEntry(_checked(word, "word"), "", normalise_language(language, None))
        with self._editing() as entries:
            if not [entries.pop(key) for key in _alike(unwanted, entries)]:
                others = [other for name, other in entries if name == _key(unwanted)[0]]
                remedy = near_matches(unwanted.word, (entry.word for entry in entries.values()))
                if others:
                    remedy = {"more": Message("entry_elsewhere", languages=", ".join(others))}
                raise NotFound("entry_gone", word=word, language=unwanted.language, field="word", **remedy)

    @contextmanager
    def _editing(self) -> Iterator[dict[tuple[str, str], LexiconEntry]]:
        from filelock import FileLock, Timeout

        try:
            with naming_full_disk(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=LOCK_SECONDS):
                    entries = {_key(entry): entry for entry in self._read()}
                    yield entries
                    stored = {"format": FORMAT, "entries": [entry._asdict() for entry in entries.values()]}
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


def _key(entry: LexiconEntry) -> tuple[str, str]:
    return entry.word if entry.word.isupper() else entry.word.lower(), entry.language


def _alike(entry: LexiconEntry, keys: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The keys of its word with either apostrophe. A file may hold both."""
    word, language = _key(entry)
    return [key for key in keys if key[1] == language and folded(key[0]) == folded(word)]


def _make_room(
    entry: LexiconEntry, entries: dict[tuple[str, str], LexiconEntry], replaces: Iterable[LexiconEntry]
) -> None:
    for old in replaces:
        if entries.get(_key(old)) == old:
            del entries[_key(old)]
    for other in (entries[key] for key in _alike(entry, entries)):
        if other.reading != entry.reading:
            raise WordTaken("word_taken", field="word", **other._asdict())


def _stored_entry(row: dict[str, str], number: int) -> LexiconEntry:
    try:
        return _entry(row["word"], row["reading"], row.get("language", "auto"))
    except (KeyError, TypeError, BadInput) as error:
        cause = error if isinstance(error, BadInput) else "it needs a word and a reading"
        raise ValueError(f"in entry {number}, {cause}") from error


def _entry(word: str, reading: str, language: str) -> LexiconEntry:
    entry = LexiconEntry(
        _checked(word, "word"), _checked(reading, "reading"), normalise_language(language, None)
    )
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
    if not (cleaned := untagged(tidy(printable(text)))):
        raise BadInput("entry_empty", name=field, field=field)
    return cleaned
