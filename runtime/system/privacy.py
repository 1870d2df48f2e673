"""Keeping the data folder from other accounts: it holds users' sentences, and clips of their voices."""

import stat
from contextlib import suppress
from pathlib import Path

FOLDERS = ("audio", "cache", "jobs", "voices")
FILES = ("api-key", "lexicon.json", "settings.toml")
OURS = {*FOLDERS, *FILES, "cache.cleared", "levels", "models", "speed", "whisper"}


def group_shares(folder: Path) -> bool:
    return bool(folder.stat().st_mode & stat.S_ISGID)


def make_private(data: Path) -> None:
    """A folder that holds other things too, as a home does, keeps its mode. Our parts of it are closed."""
    with suppress(OSError):  # one that cannot be written is told of when something is saved
        data.mkdir(0o700, parents=True, exist_ok=True)
        barred = stat.S_IRWXO if group_shares(data) else stat.S_IRWXO | stat.S_IRWXG
        is_public = data.stat().st_mode & stat.S_ISVTX  # as /tmp is
        if not is_public and all(path.name in OURS or path.suffix == ".lock" for path in data.iterdir()):
            paths = [data]
        else:
            for name in FOLDERS:
                (data / name).mkdir(0o777 & ~barred, exist_ok=True)
            paths = [data / name for name in (*FOLDERS, *FILES)]
        for path in paths:
            with suppress(OSError):
                if (mode := stat.S_IMODE(path.stat().st_mode)) & barred:
                    path.chmod(mode & ~barred)
