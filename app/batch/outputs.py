"""Which files of an output folder `batch` wrote. It destroys no other."""

import os
from itertools import count
from pathlib import Path

from ...runtime.errors import BadInput
from ...runtime.messages import Message, Notify
from ...runtime.system.files import sha256
from .ledger import Ledger

REPLACED = "replaced"  # the folder for what was ours, and has since been changed


class Outputs:
    def __init__(self, folder: Path, ledger: Ledger, notify: Notify) -> None:
        self._folder, self._ledger, self._notify = folder, ledger, notify

    def path(self, name: str) -> Path:
        # In UTF-8 whatever the locale, which under cron may be ASCII.
        return self._folder / os.fsdecode(name.encode())

    def check(self, name: str) -> None:
        """Refuse a name that something else has."""
        if self.path(name).is_dir():
            raise BadInput("folder_in_the_way", name=name)
        if os.path.lexists(self.path(name)) and self._ledger.output(name) is None:
            raise BadInput("file_not_ours", name=name)

    def is_ours(self, name: str) -> bool:
        """Whether the file is there, just as it was written."""
        return self.path(name).is_file() and sha256(self.path(name)) == self._ledger.output(name)

    def make_way(self, name: str, coming: str) -> None:
        """For a file with the hash `coming`. A changed one may be a user's retake, so it is kept."""
        self.check(name)
        path = self.path(name)
        if path.is_file() and path.stat().st_size and sha256(path) not in (coming, self._ledger.output(name)):
            kept = self.path(f"{REPLACED}/{name}")
            numbered = (kept.with_stem(f"{kept.stem}-{n}") if n > 1 else kept for n in count(1))
            free = next(each for each in numbered if not each.exists())
            free.parent.mkdir(parents=True, exist_ok=True)
            path.rename(free)
            self._notify(Message("file_set_aside", name=name, path=free))
        self._ledger.note_output(name, coming)
