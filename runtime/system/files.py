"""Writing files so that a crash or a full disk leaves the earlier version whole."""

import errno
import hashlib
import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import DiskFull

PARTIAL = ".partial"
RETRY_SECONDS = (0.01, 0.05, 0.2, 1.0)


@contextmanager
def naming_full_disk(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFull("disk_full", path=path) from error
        raise


@contextmanager
def atomic_write(path: Path, *, durable: bool = True, private: bool = False) -> Iterator[BinaryIO]:
    """A seekable file that takes `path`'s place once whole. `durable` also survives a power cut."""
    partial = path.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    try:
        with naming_full_disk(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.touch(0o600 if private else 0o666)
            with partial.open("w+b") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            with suppress(OSError):  # there is no earlier version, or the file system has no modes
                shutil.copymode(path, partial)
            replace(partial, path)
            if durable:
                sync(path.parent)
    finally:
        if partial.exists():
            partial.unlink()


def replace(source: Path, target: Path) -> None:
    """Windows refuses while the target is being read, which is seldom for long."""
    for pause in RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def sync(path: Path) -> None:
    """Push a file, or a folder's list of names, to the disk."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def with_checksum(body: bytes) -> bytes:
    """For a file that is not written durably, and so may be torn."""
    return zlib.crc32(body).to_bytes(4) + body


def checked(entry: bytes) -> bytes:
    """The body that `with_checksum` was given; empty if it is not whole."""
    return entry[4:] if zlib.crc32(entry[4:]).to_bytes(4) == entry[:4] else b""


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
