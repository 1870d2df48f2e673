"""The user's own readings of words, saved as JSON."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import regex

from ..errors import BadInput, Damaged, NotFound, TooLarge, Unavailable, near_matches
from ..request import check_unicode
from ..system.files import atomic_write, naming_full_disk
from .characters import CJK, has_words, printable, tidy
from .html_tags import TAG
from .language import normalise_language
from .tags import untagged

FORMAT = 1
LONGEST = {"word": 100, "reading": 200}  # characters
MOST_ENTRIES = 20_000
LOCK_SECONDS = 30
IN_WORD = regex.compile(rf"[^\W_{CJK}]{{2}}|\d[.,:]\d")
STOP = regex.compile(r"[.!?。！？]")

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    word: str
    reading: str
    language: str = "auto"  # which means any


class Match(NamedTuple):
    start: int
    end: int
    reading: str


class Readings:
    """Entries, arranged to be found in text. A word in capitals matches only so; any other, in any case."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(entries)
        self._by_word: dict[str, list[Entry]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by first character
        for entry in sorted(
            self.entries, key=lambda entry: (entry.language == "auto", not entry.word.isupper())
        ):
            self._by_word[entry.word.lower()].append(entry)
            self._lengths[entry.word[0].lower()].add(len(entry.word))
        self._to_stops = tuple({word[: stop.end()] for word in self._by_word for stop in STOP.finditer(word)})

    def has(self, word: str) -> bool:
        return word.lower() in self._by_word

    def holds_stop(self, text: str) -> bool:
        """Is the stop that ends the text part of a word, as in "Yahoo! Mail"?"""
        tail = text[-LONGEST["word"] - 1 :].lower()
        return any(tail.endswith(part) and _is_edge(tail, len(tail) - len(part)) for part in self._to_stops)

    def find(
        self, text: str, languages_at: Callable[[int], Collection[str]] | None = None
    ) -> Iterator[Match]:
        """The longest matches, from the left, of entries for the languages at each place (or for any)."""
        end = 0
        for start, char in enumerate(text):
            if start >= end and char.lower() in self._lengths and _is_edge(text, start):
                allowed = languages_at(start) if languages_at else None
                if found := next(self._matches(text, start, allowed), None):
                    end = found.end
                    yield found

    def _matches(self, text: str, start: int, languages: Collection[str] | None) -> Iterator[Match]:
        for length in sorted(self._lengths[text[start].lower()], reverse=True):
            word = text[start : start + length]
            for entry in self._by_word.get(word.lower(), ()):
                fits = languages is None or entry.language == "auto" or entry.language in languages
                if (
                    fits
                    and (word == entry.word or not entry.word.isupper())
                    and _is_edge(text, start + len(word))
                ):
                    yield Match(start, start + len(word), entry.reading)


def _is_edge(text: str, at: int) -> bool:
    """Not inside a spaced word or a number."""
    spans = ((at - 1, at + 1), (at - 1, at + 2), (at - 2, at + 1))
    return not any(
        start >= 0 and end <= len(text) and IN_WORD.fullmatch(text[start:end]) for start, end in spans
    )


class Lexicon:
    """Safe to share between threads and processes; each use sees the latest file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._loaded: tuple[object, Readings] = (None, Readings())
        self._last_complaint = ""

    def entries(self) -> list[Entry]:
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

    def add(self, word: str, reading: str, language: str = "auto") -> Entry:
        """Save a reading, in place of any that the word had in that language."""
        entry = _entry(word, reading, language)
        with self._editing() as entries:
            entries[_key(entry)] = entry
            if len(entries) > MOST_ENTRIES:
                raise TooLarge(f"The lexicon is full, with {MOST_ENTRIES:,} entries. Remove some.")
        return entry

    def remove(self, word: str, language: str = "auto") -> None:
        unwanted = Entry(_checked(word, "word"), "", normalise_language(language, None))
        with self._editing() as entries:
            if entries.pop(_key(unwanted), None) is None:
                others = [other for name, other in entries if name == _key(unwanted)[0]]
                advice = f" It has one for: {', '.join(others)}." if others else ""
                raise NotFound(
                    f"The lexicon has no reading of {unwanted.word!r} for language {unwanted.language}."
                    + (advice or near_matches(unwanted.word, (entry.word for entry in entries.values()))),
                    field="word",
                )

    @contextmanager
    def _editing(self) -> Iterator[dict[tuple[str, str], Entry]]:
        from filelock import FileLock, Timeout

        try:
            with naming_full_disk(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=LOCK_SECONDS):
                    entries = {_key(entry): entry for entry in self._read()}
                    yield entries
                    stored = {"format": FORMAT, "entries": [entry._asdict() for entry in entries.values()]}
                    with atomic_write(self.path) as file:
                        file.write(json.dumps(stored, ensure_ascii=False, indent=1).encode() + b"\n")
                    self._loaded = (None, Readings())
        except Timeout as error:
            raise Unavailable("Another process is holding the lexicon. Try again.") from error

    def _load(self) -> Readings:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return Readings()
        except OSError as error:
            raise self._damaged(error) from error
        stamp, loaded = (status.st_ino, status.st_mtime_ns, status.st_size), self._loaded
        if loaded[0] != stamp:
            loaded = self._loaded = (stamp, Readings(self._read()))
        return loaded[1]

    def _read(self) -> list[Entry]:
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["format"] != FORMAT:
                raise Damaged(
                    f"{self.path.name} has format {stored['format']!r}, and this release reads "
                    f"format {FORMAT}. Upgrade it."
                )
            return [_stored_entry(row, number) for number, row in enumerate(stored["entries"], 1)]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> Damaged:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        return Damaged(f"Cannot read {self.path.name} in the data folder: {cause}. Mend it or delete it.")


def _key(entry: Entry) -> tuple[str, str]:
    return entry.word if entry.word.isupper() else entry.word.lower(), entry.language


def _stored_entry(row: dict[str, str], number: int) -> Entry:
    try:
        return _entry(row["word"], row["reading"], row.get("language", "auto"))
    except (KeyError, TypeError, BadInput) as error:
        cause = error if isinstance(error, BadInput) else "it needs a word and a reading"
        raise ValueError(f"in entry {number}, {cause}") from error


def _entry(word: str, reading: str, language: str) -> Entry:
    entry = Entry(_checked(word, "word"), _checked(reading, "reading"), normalise_language(language, None))
    if TAG.search(reading):
        raise BadInput(f"The reading of {entry.word!r} has a tag in it. Use plain words.", field="reading")
    if not has_words(entry.reading):
        raise BadInput(f"The reading of {entry.word!r} has nothing to say.", field="reading")
    return entry


def _checked(text: str, field: str) -> str:
    """The text as it would stand in a cleaned sentence."""
    if not isinstance(text, str):
        raise BadInput(f"{field} must be a string.", field=field)
    check_unicode(text, field)
    if len(text) > LONGEST[field]:
        raise TooLarge(f"{field} may have at most {LONGEST[field]} characters.", field=field)
    if not (cleaned := untagged(tidy(printable(text)))):
        raise BadInput(f"{field} is empty, or has only characters that are never spoken.", field=field)
    return cleaned
