"""The phrase cache: memory over a disk store, each bounded in bytes."""

import hashlib
import json
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cachetools
import numpy as np

from ..engines import Utterance
from ..errors import DiskFull
from ..messages import Message, noted, notes
from ..speech import Samples, Word
from ..system.bounded_folder import BoundedFolder
from ..system.files import atomic_write, checked, with_checksum

# Part of every key. Raise it when the entries' layout changes, or when the code makes a different sound.
FORMAT = 8
MAX_PHRASE = 160  # characters of a segment as spoken; longer ones seldom come again
ENTRY_OVERHEAD = 500  # bytes of key and objects, so that even empty entries count

logger = logging.getLogger(__name__)


class Phrase(NamedTuple):
    samples: Samples
    warnings: tuple[Message, ...]
    words: tuple[Word, ...] = ()


def key_of(utterance: Utterance) -> str:
    """Whose it is, then a hash of the whole utterance, so that a field added to it is never forgotten."""
    voice = utterance.voice
    fields = vars(utterance) | {
        "segment": replace(utterance.segment, source=""),
        "voice": (voice.model.revision, voice.name, voice.revision),
    }
    return f"{_digest(voice.name):.16}-{_digest(voice.revision):.16}-{_digest((FORMAT, fields))}"


def is_short(utterance: Utterance) -> bool:
    return len(utterance.segment.text) <= MAX_PHRASE


class PhraseCache:
    def __init__(self, folder: Path, memory_bytes: int, disk_bytes: int) -> None:
        self._memory: cachetools.LRUCache[str, Phrase] = cachetools.LRUCache(
            memory_bytes, getsizeof=lambda phrase: phrase.samples.nbytes + ENTRY_OVERHEAD
        )
        self._disk = BoundedFolder(folder, disk_bytes)
        self._lock = threading.Lock()
        self._clearing = Path(f"{folder}.cleared")  # rewritten at each clearing, for every process to see
        self._last_clearing = b""

    def stored(self) -> list[int]:
        """The size of each phrase on disk."""
        sizes = []
        for path in self._disk.path.glob("[!.]*"):
            with suppress(FileNotFoundError):
                sizes.append(path.stat().st_size)
        return sizes

    def clear(self) -> None:
        """Forget every phrase: on disk, and in the memory of every process that shares the folder."""
        self._drop(lambda key: True)

    def forget_voice(self, name: str, revision: str) -> None:
        """Its phrases, under an earlier name too, and all of earlier formats, which name no voice."""
        marks = {_digest(each)[:16] for each in (name, revision) if each}
        self._drop(lambda key: "-" not in key or not marks.isdisjoint(key.split("-")))

    def _drop(self, is_unwanted: Callable[[str], bool]) -> None:
        for path in self._disk.path.glob("[!.]*"):
            if is_unwanted(path.name):
                path.unlink(missing_ok=True)
        with atomic_write(self._clearing) as file:
            file.write(os.urandom(16))

    def get(self, key: str) -> Phrase | None:
        self._heed_clearing()
        with self._lock:
            phrase = self._memory.get(key)
        if self._disk.limit:
            with suppress(OSError):
                path = self._disk.path / key
                if phrase is None and (phrase := _decode(path.read_bytes())):
                    self._remember(key, phrase)
                os.utime(path)  # the folder drops what was used longest ago
        return phrase

    def put(self, key: str, phrase: Phrase) -> None:
        self._heed_clearing()
        self._remember(key, phrase)
        if phrase.samples.nbytes + ENTRY_OVERHEAD > self._disk.limit:
            return
        entry = _encode(phrase)
        try:
            with atomic_write(self._disk.path / key, durable=False) as file:  # the checksum finds a torn one
                file.write(entry)
            self._disk.added(len(entry))
        except (DiskFull, OSError) as error:
            logger.warning("A phrase was not cached: %s", error)

    def _heed_clearing(self) -> None:
        with self._lock, suppress(OSError):
            if (clearing := self._clearing.read_bytes()) != self._last_clearing:
                self._last_clearing = clearing
                self._memory.clear()

    def _remember(self, key: str, phrase: Phrase) -> None:
        with self._lock, suppress(ValueError):  # larger than the whole cache
            self._memory[key] = phrase


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _encode(phrase: Phrase) -> bytes:
    body = (
        json.dumps([notes(phrase.warnings), phrase.words]).encode()
        + b"\n"
        + phrase.samples.astype("<f4").tobytes()
    )
    return with_checksum(body)


def _decode(entry: bytes) -> Phrase | None:
    if not (body := checked(entry)):
        return None
    header, _, samples = body.partition(b"\n")
    warnings, words = json.loads(header)
    return Phrase(
        np.frombuffer(samples, "<f4"), tuple(map(noted, warnings)), tuple(Word(*word) for word in words)
    )
