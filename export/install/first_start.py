"""Which models a first start still owes: kept in the models folder, so that an interrupted one carries on."""

import json
import shutil
from pathlib import Path

from ...runtime import catalogue
from ...runtime.messages import Message
from ...runtime.models import Model, ModelFolder
from ...runtime.system import machine
from ...runtime.system.files import atomic_write
from ...runtime.system.machine import MB
from .messages import message
from .workspace import Workspace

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


def obstacle(models: Path, name: str) -> Message | None:
    """Why a first start should not install this model unasked."""
    if name != FIRST_EXPORT:
        return None
    disk = EXPORT_DISK - Workspace(models / name).downloaded()
    if not machine.is_x86():
        cause = message("export_needs_x86", name=name)
    elif (free := machine.free_memory()) < EXPORT_MEMORY:
        cause = message("export_needs_memory", needed_bytes=EXPORT_MEMORY, free_bytes=free)
    elif (free := shutil.disk_usage(models).free) < disk:
        cause = message("export_needs_disk", needed_bytes=disk, free_bytes=free, folder=str(models))
    else:
        return None
    return cause.then(
        f"To install it all the same: cosyvoice-lite models add {name} (with --from DIR if you have"
        " its files). A model folder exported on another machine can be copied here too."
    )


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
