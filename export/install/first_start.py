"""Which models a first start still owes: kept in the models folder, so that an interrupted one carries on."""

import json
from pathlib import Path

from ...runtime import catalogue
from ...runtime.models import Model, ModelFolder
from ...runtime.system.files import atomic_write
from ...runtime.system.machine import MB

FORMAT = 1
RECORD = ".first-start.json"
FIRST_VOICE, FIRST_EXPORT = FIRST_MODELS = ("en_US-ljspeech-medium", "cosyvoice-300m-sft")
EXPORT_MEMORY, EXPORT_DISK = 1100 * MB, 2800 * MB  # to download the second and export it in INT8


def owed(models: Path) -> list[str]:
    installed = ModelFolder(models).scan()
    pending = _read(models)
    if pending is None:
        return [] if installed else list(FIRST_MODELS)
    here = set(installed)
    engine = catalogue.find(FIRST_EXPORT).engine
    if any(isinstance(model, Model) and model.engine == engine for model in installed.values()):
        here.add(FIRST_EXPORT)  # the user has supplied one
    return [name for name in FIRST_MODELS if name in pending and name not in here]


def begin(models: Path) -> list[str]:
    """Record what is owed, and return it."""
    names = owed(models)
    if names != (_read(models) or []):
        _write(models, names)
    return names


def settle(models: Path, name: str) -> None:
    """`name` has been installed or removed, so no start fetches it again."""
    pending = _read(models)
    if name in FIRST_MODELS and (pending is None or name in pending):
        _write(models, [other for other in owed(models) if other != name])


def _read(models: Path) -> list[str] | None:
    """None before any first start. A damaged or newer record owes nothing, so it is never rewritten."""
    try:
        record = json.loads((models / RECORD).read_bytes())
        return list(record["pending"]) if record["format"] == FORMAT else []
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _write(models: Path, pending: list[str]) -> None:
    with atomic_write(models / RECORD) as file:
        file.write(json.dumps({"format": FORMAT, "pending": pending}).encode())
