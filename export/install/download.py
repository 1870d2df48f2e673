"""Downloads that resume, and that take their final name only once their size and hash are right."""

import hashlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import httpx

from ...runtime.errors import Unavailable
from ...runtime.system.files import PARTIAL, sha256
from .hub import PAUSES, Hub, RemoteFile, is_transient
from .progress import Progress


def keep_only(files: Sequence[RemoteFile], folder: Path) -> None:
    """Delete what an earlier attempt fetched of another repository, or of another version."""
    keep = {path for file in files for path in (folder / file.path, _partial(file, folder))}
    for path in list(folder.rglob("*")):
        if path.is_file() and path not in keep:
            path.unlink()


def download(hub: Hub, files: Sequence[RemoteFile], folder: Path, progress: Progress) -> None:
    total, finished = sum(file.size or 0 for file in files), 0

    def report(done: int) -> None:
        progress(f"Downloading {hub.repo}", finished + done, total and max(total, finished + done))

    for file in files:
        if not (file.digest and _is_whole(file, folder / file.path)):
            with hub.reaching():
                _fetch(hub, file, folder, report)
        finished += file.size or 0
        report(0)


def still_to_come(files: Sequence[RemoteFile], folder: Path) -> int:
    return sum(
        max(0, (file.size or 0) - _size(folder / file.path) - _size(_partial(file, folder))) for file in files
    )


def _fetch(hub: Hub, file: RemoteFile, folder: Path, report: Callable[[int], None]) -> None:
    partial = _partial(file, folder)
    partial.parent.mkdir(parents=True, exist_ok=True)
    if not file.digest:  # nothing could tell whether what is here belongs to the same version
        partial.unlink(missing_ok=True)
    for _ in range(2):  # the first failure may be the fault of what an earlier run left
        _persevere(hub, file, partial, report)
        if _is_whole(file, partial):
            partial.replace(folder / file.path)
            return
        partial.unlink()
    raise Unavailable(
        f"{file.path} of {hub.repo} arrived damaged twice: it does not have the size and hash that"
        f" {hub.host} announced. A proxy or mirror may be altering it."
    )


def _persevere(hub: Hub, file: RemoteFile, partial: Path, report: Callable[[int], None]) -> None:
    pauses, furthest = iter(PAUSES), _size(partial)
    while True:
        try:
            return _append(hub, file, partial, report)
        except (httpx.TransportError, httpx.HTTPStatusError) as error:
            final = isinstance(error, httpx.HTTPStatusError) and not is_transient(error.response)
            if _size(partial) > furthest:
                pauses, furthest = iter(PAUSES), _size(partial)
            elif final or (pause := next(pauses, None)) is None:
                raise
            else:
                time.sleep(pause)


def _append(hub: Hub, file: RemoteFile, partial: Path, report: Callable[[int], None]) -> None:
    done = _size(partial)
    if done and file.size is not None and done >= file.size:
        return
    with hub.client.stream("GET", file.url, headers={"Range": f"bytes={done}-"} if done else {}) as response:
        if done and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        response.raise_for_status()
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            done = 0  # this server sends it all
        with partial.open("ab" if done else "wb") as output:
            for block in response.iter_bytes():
                done += output.write(block)
                if file.size is not None and done > file.size:
                    return
                report(done)


def _is_whole(file: RemoteFile, path: Path) -> bool:
    if not path.is_file() or file.size not in (None, _size(path)):
        return False
    if len(file.digest) != 40:
        return not file.digest or sha256(path) == file.digest
    header = f"blob {_size(path)}\0".encode()
    with path.open("rb") as blob:
        return hashlib.file_digest(blob, lambda: hashlib.sha1(header)).hexdigest() == file.digest


def _partial(file: RemoteFile, folder: Path) -> Path:
    return folder / f"{file.path}.{file.digest[:16]}{PARTIAL}"


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
