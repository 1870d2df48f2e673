"""Folders that are made once for a run, however many workers it has."""

import os
import shutil

from filelock import FileLock


def once(tmp_path_factory, name, make):
    """The path `name` under the run's folder, for which `make(path)` has been called."""
    root = tmp_path_factory.getbasetemp()
    path = (root.parent if os.environ.get("PYTEST_XDIST_WORKER") else root) / "once" / name
    marker = path.parent.with_name(f"{path.parent.name}-{path.name}.made")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{marker}.lock"):
        if not marker.exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            make(path)
            marker.touch()
    return path
