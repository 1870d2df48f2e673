"""Putting a model on disk and taking it off, without ever destroying what is not a model."""

import json
import os
import re
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...runtime.errors import BadInput, DiskFull
from ...runtime.model import FORMAT, FORMATS, MANIFEST
from ...runtime.system.files import sha256
from .recipes import Description, is_models_folder
from .workspace import Workspace, workspace

NAME = re.compile(r"\w[\w.+-]{0,63}")


def model_folder(models: Path, name: str) -> Path:
    if not NAME.fullmatch(name):
        raise BadInput("bad_model_name", name=name[:80], field="name")
    return models / name


def publish(space: Workspace, description: Description) -> None:
    """Describe the staged files, and make them the model."""
    files = sorted(path for path in space.staging.rglob("*") if path.is_file())
    manifest = {
        "format": FORMAT,
        "engine": description.engine,
        "precision": description.precision,
        "sample_rate": description.sample_rate,
        "languages": list(description.languages),
        "voices": [asdict(preset) for preset in description.presets],
        "config": description.config,
        "files": {
            path.relative_to(space.staging).as_posix(): {"bytes": path.stat().st_size, "sha256": sha256(path)}
            for path in files
        },
    }
    text = json.dumps({**manifest, **description.notes}, ensure_ascii=False, indent=1)
    (space.staging / MANIFEST).write_text(text + "\n", encoding="utf-8")
    check_replaceable(space.folder)  # again: the conversion may have taken minutes
    space.publish()


def remove(folder: Path) -> None:
    check_replaceable(folder.resolve())
    try:
        with workspace(folder) as space:
            space.discard()
    except DiskFull:  # a workspace takes a block, and this is how a user frees some
        shutil.rmtree(folder if folder.exists() else Workspace(folder).path)


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    return manifest if isinstance(manifest, dict) else {}


def check_replaceable(folder: Path) -> None:
    """Raise unless `folder` is absent, empty, or a model and nothing more."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise BadInput("model_is_file", folder=folder)
    if os.path.ismount(folder) or folder == Path.cwd():
        raise BadInput("model_is_mount", folder=folder)
    if not any(folder.iterdir()):
        return
    own = _own_files(folder)
    if own is None:
        raise BadInput("not_a_model", folder=folder)
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if not (path.is_dir() or name in own or name == MANIFEST or _is_litter(path)):
            raise BadInput("model_holds_more", folder=folder, name=name)


def _own_files(folder: Path) -> set[str] | None:
    """The files of the model in `folder`; None if it holds no model."""
    try:
        manifest = read_manifest(folder)
    except OSError:
        return None
    except ValueError:
        manifest = {}
    if {"format", "engine"} <= manifest.keys() and manifest["format"] not in FORMATS:
        raise BadInput("model_newer", folder=folder)
    if {"format", "engine"} <= manifest.keys() and isinstance(manifest.get("files"), dict):
        return set(manifest["files"])
    files = [path for path in folder.rglob("*") if not (path.is_dir() or _is_litter(path))]
    names = {path.relative_to(folder).as_posix() for path in files} - {MANIFEST}
    return names if is_models_folder(folder, names) else None  # a damaged one has to be replaceable


def _is_litter(path: Path) -> bool:
    """What file managers leave in any folder that they show."""
    return path.name in (".DS_Store", "Thumbs.db", "desktop.ini") or path.name.startswith("._")
