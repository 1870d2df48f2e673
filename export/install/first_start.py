"""Which models a first start still owes: kept in the models folder, so that an interrupted one carries on."""

import importlib.util
import json
import shutil
from pathlib import Path

from ...runtime import catalogue, families
from ...runtime.inference.speed import keeps_up
from ...runtime.messages import Message
from ...runtime.model import Model
from ...runtime.models import ModelFolder
from ...runtime.settings import Settings
from ...runtime.system import machine
from ...runtime.system.files import atomic_write
from ...runtime.system.machine import MB
from .workspace import Workspace

FORMAT = 1
RECORD = ".first-start.json"
FIRST_VOICE, FIRST_EXPORT = "en_US-ljspeech-medium", "cosyvoice-300m-sft"
MULTILINGUAL, SMALL_MANDARIN = "kokoro", "zh_CN-huayan-medium"
EXPORT_MEMORY, EXPORT_DISK = 1100 * MB, 2800 * MB  # to download the last and export it in INT8
NORWEGIAN = {"nb": "no", "nn": "no"}


def plan(settings: Settings) -> list[str]:
    """Live voices for English, Mandarin and the system's language, and then the large model."""
    names = [FIRST_VOICE, MULTILINGUAL if _suits(MULTILINGUAL, settings) else SMALL_MANDARIN]
    language = NORWEGIAN.get(machine.language(), machine.language())
    if not any(language in catalogue.find(name).languages for name in names):
        names += [entry.name for family in families.families() if (entry := family.for_language(language))]
    return [*names, FIRST_EXPORT]


def is_due(models: Path) -> bool:
    """Whether a first start has yet to begin."""
    return _read(models) is None and not ModelFolder(models).scan()


def pending(settings: Settings) -> list[str]:
    if is_due(settings.models):
        return plan(settings)
    installed = ModelFolder(settings.models).scan()
    here = set(installed)
    engine = catalogue.find(FIRST_EXPORT).engine
    if any(isinstance(model, Model) and model.engine == engine for model in installed.values()):
        here.add(FIRST_EXPORT)  # the user has supplied one
    return [name for name in _read(settings.models) or [] if name not in here and catalogue.lookup(name)]


def begin(settings: Settings) -> list[str]:
    """Record what is pending, and return it."""
    names = pending(settings)
    if names != (_read(settings.models) or []):
        _write(settings.models, names)
    return names


def mark_done(settings: Settings, name: str) -> None:
    """`name` has been installed or removed, so no start fetches it again."""
    recorded = _read(settings.models)
    if name in ((FIRST_VOICE, MULTILINGUAL, SMALL_MANDARIN, FIRST_EXPORT) if recorded is None else recorded):
        _write(settings.models, [other for other in pending(settings) if other != name])


def obstacle(models: Path, name: str) -> Message | None:
    """Why a first start should not install this model unasked."""
    if name != FIRST_EXPORT:
        return None
    disk = EXPORT_DISK - Workspace(models / name).downloaded()
    if not machine.is_x86():
        cause = Message("export_needs_x86", name=name)
    elif (free := machine.free_memory()) < EXPORT_MEMORY:
        cause = Message("export_needs_memory", needed_bytes=EXPORT_MEMORY, free_bytes=free)
    elif (free := shutil.disk_usage(models).free) < disk:
        cause = Message("export_needs_disk", needed_bytes=disk, free_bytes=free, folder=str(models))
    else:
        return None
    return cause.then(Message("install_anyway", line=f"models add {name}"))


def _suits(name: str, settings: Settings) -> bool:
    """Whether the model could speak here, in real time and within the memory for models."""
    entry = catalogue.find(name)
    extra = families.family(entry.engine).extra
    return (
        (not extra or importlib.util.find_spec(extra.module) is not None)
        and entry.memory_bytes <= (settings.memory_mb * MB or machine.total_memory() // 2)
        and keeps_up(entry.cost, settings)
    )


def _read(models: Path) -> list[str] | None:
    """None before any first start. A damaged or newer record owes nothing, so it is never rewritten."""
    try:
        record = json.loads((models / RECORD).read_bytes())
        return list(map(str, record["pending"])) if record["format"] == FORMAT else []
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _write(models: Path, pending: list[str]) -> None:
    with atomic_write(models / RECORD) as file:
        file.write(json.dumps({"format": FORMAT, "pending": pending}).encode())
