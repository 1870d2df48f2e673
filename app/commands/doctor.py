"""`doctor`: what is wrong with this install, and what to do about it."""

import argparse
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...export.install import first_start, workspace
from ...export.install.recipes import exporter
from ...runtime import families
from ...runtime.errors import SpeechError
from ...runtime.families import family_of
from ...runtime.messages import megabytes
from ...runtime.model import MANIFEST, Model
from ...runtime.models import ModelFolder
from ...runtime.settings import Settings
from ...runtime.system import machine
from ...runtime.system.machine import MB
from ...runtime.text import Lexicon
from ...runtime.voices.saved import SavedVoices
from ...runtime.voices.voice import presets
from ..self_test import try_voice
from .models import missing_extra

OK, NOTE, PROBLEM = "ok", "note", "PROBLEM"
LOW_DISK = 200 * MB
EXTRAS = {
    **{each.extra.name: (each.extra.module, each.title) for each in families.families() if each.extra},
    "ja": ("pyopenjtalk", "reading kanji"),
    "grpc": ("grpc", "--grpc"),
    "cluster": ("distributed", "batch --cluster"),
}
# In a process of its own, because a build for a newer processor dies of an illegal instruction.
TRIAL = "from cosyvoice_lite.app.self_test import try_libraries; print(try_libraries())"


class Finding(NamedTuple):
    level: str
    topic: str
    text: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace, settings: Settings) -> int:
    problems = 0
    for level, topic, text in _findings(settings):
        print(f"{level:<8}{topic:<14}{text}", flush=True)
        problems += level == PROBLEM
    print(f"\n{problems} problem{'s' * (problems > 1)} found." if problems else "\nNo problem found.")
    return int(problems > 0)


def _findings(settings: Settings) -> Iterator[Finding]:
    yield from _machine()
    yield (libraries := _libraries())
    for check in (_memory, _folders, _extras):
        yield from check(settings)
    yield from _models(settings, speak=libraries.level == OK)  # else this process might die too
    yield from _user_data(settings)


def _machine() -> Iterator[Finding]:
    about = f"{platform.machine()}, {machine.cores()} cores, Python {platform.python_version()}"
    if sys.maxsize < 2**32:
        yield Finding(PROBLEM, "architecture", f"{about}, 32-bit. Install a 64-bit system and Python.")
    elif machine.is_x86() or platform.machine().lower() in ("aarch64", "arm64"):
        yield Finding(OK, "architecture", about)
    else:
        yield Finding(PROBLEM, "architecture", f"{about}. Use an x86-64 or 64-bit ARM machine.")


def _libraries() -> Finding:
    trial = subprocess.run([sys.executable, "-P", "-c", TRIAL], capture_output=True, text=True, check=False)
    version, remedy = trial.stdout.strip(), "Run: pip install --upgrade onnxruntime"
    if trial.returncode < 0:
        return Finding(PROBLEM, "onnxruntime", f"It crashes here (signal {-trial.returncode}). {remedy}")
    if trial.returncode:
        cause = trial.stderr.strip().rpartition("\n")[2].rstrip(".")
        return Finding(
            PROBLEM, "libraries", f"{cause}. In the project's folder, run: pip install --upgrade ."
        )
    if tuple(map(int, version.split(".")[:2])) < (1, 29):
        cause = "dies on a Raspberry Pi 4" if version == "1.21.0" else "computes a cloning graph wrongly"
        return Finding(PROBLEM, "onnxruntime", f"{version} {cause}. {remedy}")
    return Finding(OK, "libraries", f"onnxruntime {version} runs; every audio format encodes and decodes")


def _memory(settings: Settings) -> Iterator[Finding]:
    total, free = machine.total_memory(), machine.free_memory()
    about = f"{megabytes(free)} free of {megabytes(total)}"
    models = ModelFolder(settings.models).usable()
    needs = {model.name: family_of(model).create(model, settings).memory for model in models}
    if too_large := [name for name in needs if needs[name] > total]:
        advice = " ".join(f"{name} needs about {megabytes(needs[name])}." for name in too_large)
        yield Finding(PROBLEM, "memory", f"{about}. {advice} Remove it, and use a smaller model.")
    elif free < first_start.EXPORT_MEMORY and not any(exporter(model.engine).converts for model in models):
        advice = "Too little to export a model: export it on another machine, and copy the folder here."
        yield Finding(NOTE, "memory", f"{about}. {advice}")
    else:
        yield Finding(OK, "memory", about)


def _folders(settings: Settings) -> Iterator[Finding]:
    for flag, folder in (("models", settings.models), ("data", settings.data)):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110
        free = shutil.disk_usage(nearest).free
        about, elsewhere = f"{folder}, {megabytes(free)} free", f"or choose another folder with --{flag}."
        level = PROBLEM if flag == "data" else NOTE  # installed models are only read
        if not nearest.is_dir():
            yield Finding(PROBLEM, "disk", f"{nearest} is not a folder. Move it, {elsewhere}")
        elif not os.access(nearest, os.W_OK | os.X_OK):
            yield Finding(level, "disk", f"{folder} cannot be written. Change its owner, {elsewhere}")
        elif free < LOW_DISK:
            yield Finding(level, "disk", f"{about}. Free some space, {elsewhere}")
        else:
            yield Finding(OK, "disk", about)


def _extras(settings: Settings) -> Iterator[Finding]:
    present = [extra for extra, (module, _) in EXTRAS.items() if importlib.util.find_spec(module)]
    yield Finding(OK, "extras", ", ".join(present) or "none")
    for extra, (_, purpose) in EXTRAS.items():
        if extra not in present:
            level = PROBLEM if extra == "grpc" and settings.grpc else NOTE
            yield Finding(
                level, "extras", f"For {purpose}, run in the project's folder: pip install '.[{extra}]'"
            )


def _models(settings: Settings, speak: bool) -> Iterator[Finding]:
    models = ModelFolder(settings.models).scan()
    for name, model in models.items():
        try:
            if not isinstance(model, Model):
                raise model
            model.verify(hashes=True)
        except (SpeechError, OSError) as error:
            yield Finding(PROBLEM, "model", str(error))
        else:
            remedy = missing_extra(model)
            yield Finding(
                PROBLEM if remedy else OK, "model", remedy or f"{name}: every file has its recorded hash"
            )
            if speak and not remedy:
                yield _speech(model, settings)
    if not models:
        yield Finding(
            NOTE, "model", f"None is installed. Run: cosyvoice-lite models add {first_start.FIRST_VOICE}"
        )
    for folder in _strays(settings.models):
        advice = "To install published files: cosyvoice-lite models add NAME --from DIR"
        yield Finding(NOTE, "model", f"{folder} has no {MANIFEST}, so it is not used. {advice}")
    for space in workspace.unfinished(settings.models):
        about = f"{space.path} holds {megabytes(space.downloaded())} of an unfinished download."
        yield Finding(NOTE, "model", f"{about} Add the model again to resume, or delete that folder.")


def _speech(model: Model, settings: Settings) -> Finding:
    voices = [*presets(model), *SavedVoices(settings.data / "voices").voices([model])]
    if not voices:
        return Finding(NOTE, "speech", f"{model.name} was not tried: it has no voice yet.")
    if (needed := family_of(model).create(model, settings).memory) > machine.free_memory():
        return Finding(NOTE, "speech", f"{model.name} was not tried: it needs {megabytes(needed)} free.")
    try:
        return Finding(OK, "speech", f"{voices[0].id} spoke for {try_voice(voices[0], settings):.1f} s")
    except SpeechError as error:
        return Finding(PROBLEM, "speech", f"{voices[0].id} cannot speak. {error}")


def _strays(models: Path) -> list[Path]:
    return [path for path in sorted(models.glob("[!.]*")) if path.is_dir() and not any(path.glob(MANIFEST))]


def _user_data(settings: Settings) -> Iterator[Finding]:
    models = ModelFolder(settings.models).usable()
    voices = settings.data / "voices"
    try:
        for path in voices.iterdir():
            path.lstat()  # a folder may give its names and nothing more
    except FileNotFoundError:
        pass
    except OSError as error:
        advice = "Change its owner or permissions."
        yield Finding(PROBLEM, "saved voice", f"{voices} cannot be read ({error.strerror}). {advice}")
    for problem in SavedVoices(voices).problems(models).values():
        yield Finding(PROBLEM, "saved voice", str(problem))
    try:
        Lexicon(settings.data / "lexicon.json").entries()
    except (SpeechError, OSError) as error:
        yield Finding(PROBLEM, "lexicon", str(error))
    if settings.host not in ("127.0.0.1", "::1", "localhost") and not (
        settings.api_key or settings.api_key_file
    ):
        yield Finding(NOTE, "network", f"Anyone who reaches {settings.host} can use the server. Set api_key.")
