"""A folder that keeps to a byte limit by dropping its oldest files. Several processes may share it."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from .files import PARTIAL

ABANDONED_SECONDS = 3600  # an unfinished file untouched for this long has lost its writer
RESCAN_SHARE = 0.05  # of the limit: how much may be written between scans, which see other processes' files


class BoundedFolder:
    def __init__(self, path: Path, limit: int, lifetime: float = float("inf")) -> None:
        self.path = path
        self.limit = limit
        self.lifetime = lifetime
        self._lock = threading.Lock()
        self._room = 0.0

    def added(self, size: int) -> None:
        """Call after writing a file of `size` bytes."""
        with self._lock:
            self._room -= size
            due = self._room < 0
        if due:
            self.trim()

    def trim(self) -> None:
        """Drop what has expired, then the oldest files until there is room to spare. The newest stays.

        A file that would fill the folder alone is kept beside the rest, and displaces only others like it.
        """
        files = []
        with suppress(FileNotFoundError), os.scandir(self.path) as entries:
            for entry in entries:
                with suppress(OSError):
                    status = entry.stat()
                    partial = entry.name.endswith(PARTIAL)
                    if time.time() - status.st_mtime > (ABANDONED_SECONDS if partial else self.lifetime):
                        Path(entry).unlink()
                    elif not partial:
                        files.append((status.st_mtime_ns, status.st_size, Path(entry)))
        spare = self.limit * RESCAN_SHARE
        largest = self.limit - 2 * spare  # leaves room for a small file that belongs with it
        for _, _, path in sorted(file for file in files if file[1] > largest)[:-1]:
            with suppress(OSError):
                path.unlink()
        files = [file for file in files if file[1] <= largest]
        total = sum(size for _, size, _ in files)
        for _, size, path in sorted(files)[:-1]:
            if total <= self.limit - spare:
                break
            with suppress(OSError):
                path.unlink()
            total -= size
        with self._lock:
            self._room = min(spare, self.limit - total)
