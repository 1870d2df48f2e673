"""The hidden folder beside a model in which it is downloaded, built and swapped into place."""

import ctypes
import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...runtime.errors import Busy, DiskFull
from ...runtime.messages import Message, Progress, silent
from ...runtime.system.files import naming_full_disk, sync
from ...runtime.system.machine import glibc

SUFFIX = ".installing"
POLL_SECONDS = 0.05
AT_FDCWD, RENAME_EXCHANGE = -100, 2


class Workspace:
    """Held by one process at a time. Only `downloads` outlasts a failure, for the next attempt to resume."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder.with_name(f".{folder.name}{SUFFIX}")
        self.downloads = self.path / "downloads"
        self.staging = self.path / "new"
        self._displaced = self.path / "old"

    def publish(self) -> None:
        """Put the staging folder in the model's place, durably and in one step."""
        for path in [*self.staging.rglob("*"), self.staging]:
            sync(path)
        if not self.folder.exists():
            self.staging.rename(self.folder)
        elif not _exchange(self.staging, self.folder):
            self._move_away(self._displaced)  # `recover` undoes this if the next line is never reached
            self.staging.rename(self.folder)
        sync(self.folder.parent)
        _delete(self.downloads)

    def discard(self) -> None:
        """Take the model away in one step, so that half of one is never left."""
        if self.folder.exists():
            self._move_away(self.staging)
            sync(self.folder.parent)
        _delete(self.downloads)

    def recover(self) -> None:
        """Clear up after the last holder, however it ended."""
        if self._displaced.exists() and not self.folder.exists():
            self._displaced.rename(self.folder)
        _delete(self.staging)
        if self._displaced.exists():
            self._displaced.rename(self.staging)  # half of it must never be taken for a model to restore
            _delete(self.staging)
        if not self.downloaded():
            _delete(self.downloads)

    def _move_away(self, target: Path) -> None:
        try:
            self.folder.rename(target)
        except PermissionError as error:  # Windows moves no folder whose files are open or mapped
            raise Busy("model_in_use", folder=self.folder) from error

    def downloaded(self) -> int:
        return sum(path.stat().st_size for path in self.downloads.rglob("*") if path.is_file())

    def require_space(self, size: int) -> None:
        if size > (free := shutil.disk_usage(self.path).free):
            name, parent = self.folder.name, str(self.folder.parent)
            raise DiskFull("low_disk", name=name, folder=parent, needed_bytes=size, free_bytes=free)


@contextmanager
def workspace(folder: Path, waiting: Progress | None = None) -> Iterator[Workspace]:
    """If another process holds it: wait, telling `waiting`, or without that raise Busy."""
    space = Workspace(folder.resolve())
    with naming_full_disk(folder), _locked(space, waiting):
        space.recover()
        try:
            yield space
        finally:
            space.recover()


def unfinished(models: Path) -> list[Workspace]:
    """Installs that are under way, or were interrupted."""
    return [Workspace(models / path.name[1 : -len(SUFFIX)]) for path in sorted(models.glob(f".?*{SUFFIX}"))]


def tidy(models: Path) -> None:
    """Clear up after installs that were killed."""
    for space in unfinished(models):
        with suppress(Busy, DiskFull, OSError), workspace(space.folder):
            pass


def abandon(folder: Path) -> None:
    """Delete what an unfinished install has downloaded."""
    if Workspace(folder.resolve()).path.exists():
        with workspace(folder) as space:
            _delete(space.downloads)


@contextmanager
def _locked(space: Workspace, waiting: Progress | None) -> Iterator[None]:
    """A lock that leaves no file behind, and that the kernel releases if its holder is killed."""
    path = space.path / "lock"
    while True:
        space.path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            space.path.mkdir()
        with ExitStack() as held:
            try:
                file = held.enter_context(path.open("ab"))
                held.enter_context(FileLock(path, blocking=False))
            except FileNotFoundError:
                if space.path.is_symlink():
                    raise
                continue  # the last holder has just removed the folder
            except Timeout:
                if waiting is None:
                    raise Busy("being_installed", name=space.folder.name) from None
                waiting(Message("waiting", name=space.folder.name), 0, 0)
                waiting = silent
                time.sleep(POLL_SECONDS)
                continue
            if not _is_at(file.fileno(), path):  # its last holder unlinked it, so it may lock nothing
                continue
            try:
                yield
            finally:
                with suppress(OSError):
                    try:
                        path.unlink()
                    except PermissionError:  # Windows deletes only what nobody has open, which is as safe
                        held.close()
                        path.unlink(missing_ok=True)
                    space.path.rmdir()
            return


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders atomically. False where the system or the file system (NFS) cannot."""
    rename = getattr(glibc(), "renameat2", None)
    if rename is None:
        return False
    if rename(AT_FDCWD, bytes(first), AT_FDCWD, bytes(second), RENAME_EXCHANGE) == 0:
        return True
    if (code := ctypes.get_errno()) in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP):
        return False
    raise OSError(code, os.strerror(code), str(second))


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
