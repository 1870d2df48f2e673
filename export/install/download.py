"""Downloads that resume, and that take their final name only once their size and hash are right.

`hf_hub_download` would not do: it checks no hash, and starts a file again after an interrupted run.
"""

import hashlib
import io
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...runtime.errors import BadInput, Unavailable
from ...runtime.messages import Message, Progress, message_of, silent
from ...runtime.system.files import PARTIAL, sha256
from .hub import MODELSCOPE, Hub, RemoteFile, Unreachable, open_hub
from .recipes import Files
from .workspace import Workspace


def download(files: Files, space: Workspace, offline: bool, progress: Progress) -> None:
    """Into the workspace's `downloads`."""
    folder = space.downloads
    hub, found = _locate(files, offline, progress)
    _keep_only(found, folder)
    for borrowed in files.borrowed:
        lender, lent = _locate(borrowed, offline, silent)
        _check_offered(borrowed, lender, lent)
        _fetch_all(lender, lent, folder, silent)
    if small := [file for file in found if file.path in files.screening]:
        _fetch_all(hub, small, folder, silent)
        try:
            files.screen(folder)
        except BadInput as error:  # no later attempt could use these files
            shutil.rmtree(folder, ignore_errors=True)
            cause = message_of(error)
            paths = {name: value for name, value in cause.values.items() if isinstance(value, str)}
            remote = {name: value.replace(str(folder), files.repo) for name, value in paths.items()}
            raise BadInput(Message(cause.code, **cause.values | remote)) from error
    _check_offered(files, hub, found)
    size = sum(file.size or 0 for file in found)
    space.require_space(max(0, size - space.downloaded()) + int(size * files.share))
    _fetch_all(hub, found, folder, progress)


def _locate(files: Files, offline: bool, progress: Progress) -> tuple[Hub, list[RemoteFile]]:
    def ask(repo: str) -> tuple[Hub, list[RemoteFile]]:
        hub = open_hub(repo, offline=offline)
        progress(Message("asking", host=hub.host, repo=hub.repo), 0, 0)
        found = hub.find(files.wanted, files.revision)
        if not found and files.revision and files.hashes:  # publishers rewrite history; the hashes still hold
            found = hub.find(files.wanted)
        # A hub on this machine is the user's own, as a folder is.
        return hub, [
            _pinned(hub, file, "" if hub.is_local else files.hashes.get(file.path)) for file in found
        ]

    try:
        return ask(files.repo)
    except Unreachable as first:
        if not files.modelscope:
            raise
        try:
            return ask(MODELSCOPE + files.modelscope)
        except Unavailable as second:
            raise Unavailable(message_of(first).then(message_of(second))) from second


def _check_offered(files: Files, hub: Hub, found: Sequence[RemoteFile]) -> None:
    if lacking := files.lacking([file.path for file in found]):
        raise Unavailable("not_offered", host=hub.host, repo=hub.repo, files=", ".join(lacking))


def _pinned(hub: Hub, file: RemoteFile, known: str | None) -> RemoteFile:
    if known and len(file.digest) == len(known) and file.digest != known:
        raise Unavailable("not_published", host=hub.host, repo=hub.repo, file=file.path)
    return replace(file, digest=known or file.digest)


def _keep_only(files: Sequence[RemoteFile], folder: Path) -> None:
    """Delete what an earlier attempt fetched of another repository or version, or that has no hash."""
    keep = {path for file in files if file.digest for path in (folder / file.path, _partial(file, folder))}
    for path in list(folder.rglob("*")):
        if path.is_file() and path not in keep:
            path.unlink()


def _fetch_all(hub: Hub, files: Sequence[RemoteFile], folder: Path, progress: Progress) -> None:
    what, total, finished = Message("downloading", repo=hub.repo), sum(file.size or 0 for file in files), 0

    def report(done: int) -> None:
        progress(what, finished + done, total and max(total, finished + done))

    for file in files:
        report(0)
        if not _is_whole(file, folder / file.path):
            _fetch(hub, file, folder, report)
        finished += file.size or 0
    report(0)


def _fetch(hub: Hub, file: RemoteFile, folder: Path, report: Callable[[int], None]) -> None:
    partial = _partial(file, folder)
    partial.parent.mkdir(parents=True, exist_ok=True)
    if file.size is None:  # nothing could tell whether there is more to ask for
        partial.unlink(missing_ok=True)
    damaged = Unavailable("corrupt", host=hub.host, repo=hub.repo, file=file.path)

    class Output(io.BufferedWriter):
        def write(self, block: Any) -> int:
            if file.size is not None and self.tell() + len(block) > file.size:  # else it could fill the disk
                raise damaged
            report(self.tell() + len(block))
            return super().write(block)

    for _ in range(2):  # the first failure may be the fault of what an earlier run left
        try:
            with Output(io.FileIO(partial, "a")) as output:
                if file.size is None or output.tell() < file.size:
                    hub.append(file, output)
        except Unavailable as error:
            if error is not damaged:
                raise
        if _is_whole(file, partial):
            partial.replace(folder / file.path)
            return
        partial.unlink()
    raise damaged


def _is_whole(file: RemoteFile, path: Path) -> bool:
    if not path.is_file() or file.size not in (None, size := path.stat().st_size):
        return False
    if len(file.digest) != 40:
        return not file.digest or sha256(path) == file.digest
    with path.open("rb") as blob:
        return hashlib.file_digest(blob, lambda: hashlib.sha1(b"blob %d\0" % size)).hexdigest() == file.digest


def _partial(file: RemoteFile, folder: Path) -> Path:
    return folder / f"{file.path}.{file.digest[:16]}{PARTIAL}"
