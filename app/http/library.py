"""What is installed: the voices, and the models with their catalogue and installs."""

import importlib.util
import shutil
from pathlib import Path

from fastapi import Request
from pydantic import Field

from ...export.install.cloning import all_graphs, has_graphs
from ...export.install.first_start import FIRST_VOICE
from ...export.offers import offers
from ...runtime import catalogue, families
from ...runtime.audio.encode import FORMATS
from ...runtime.engines.family import Ability, Entry
from ...runtime.errors import Damaged, NoVoice
from ...runtime.families import abilities_of, family_of, follows_instructions
from ...runtime.inference.speed import slowness
from ...runtime.model import Model
from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.system import machine
from ...runtime.text import normalise_language
from ...runtime.voices.cloning import cloning_models
from ...runtime.voices.selection import runs_live
from ...runtime.voices.voice import Voice
from ..tasks.runner import Task
from .bodies import Body, json_router, warned
from .errors import our_shape
from .speaking import service_of

router = json_router()


class ModelBody(Body):
    name: str = Field(examples=[FIRST_VOICE])


def describe_voice(voice: Voice, synthesizer: Synthesizer) -> dict[str, object]:
    return {
        "id": voice.id,
        "name": voice.name,
        "model": voice.model.name,
        "engine": voice.model.engine,
        "language": voice.language,
        "languages": voice.languages,
        "accent": family_of(voice.model).accent(voice),
        "gender": voice.gender,
        "kind": voice.kind,
        "designed": voice.designed,
        "live": synthesizer.runs_live(voice),
        "instruct": follows_instructions(voice),
        "abilities": [
            ability
            for ability in _abilities(voice.model, synthesizer.settings)
            if ability != Ability.INSTRUCT or follows_instructions(voice)
        ],
    }


@router.get("/api/voices")
def voices(http: Request) -> dict[str, object]:
    """Every preset and saved voice, and why each saved voice that cannot speak is unusable."""
    synthesizer: Synthesizer = http.app.state.synthesizer
    problems = synthesizer.saved_voices.problems(synthesizer.models.usable())
    return {
        "voices": [describe_voice(voice, synthesizer) for voice in synthesizer.voices()],
        "unusable": [{"name": name, "problem": our_shape(error)} for name, error in problems.items()],
    }


@router.get("/api/models")
def models(http: Request, language: str = "") -> dict[str, object]:
    """The installed models, those that can be added, installs under way, and the room left.

    With a language, the catalogue has those that speak it, from their makers' own lists too.
    """
    synthesizer: Synthesizer = http.app.state.synthesizer
    language = normalise_language(language or "auto", None)
    entries, warnings = (
        (catalogue.entries(), []) if language == "auto" else offers(language, synthesizer.settings)
    )
    jobs = service_of(http).installer.tasks()  # before the scan, so that a job that is done shows its model
    installed, loaded = synthesizer.models.scan(), synthesizer.scheduler.loaded()
    return {
        "models": [
            _describe_model(name, model, loaded.get(name, 0), synthesizer.settings)
            for name, model in installed.items()
        ],
        "catalogue": [
            _describe_entry(entry, isinstance(installed.get(entry.name), Model), synthesizer.settings)
            for entry in entries
        ],
        "languages": _offered_languages(),
        "first_clone": _first_clone(synthesizer),
        "offline": synthesizer.settings.offline,
        "families": {
            family.name: {
                "title": family.title,
                "maker": family.maker,
                "url": family.url,
                "instructions": family.instructions,
            }
            for family in families.families()
        },
        "jobs": [_describe_install(task) for task in jobs],
        "memory": {"used": machine.used_memory(), "total": machine.total_memory()},
        "disk": _disk(synthesizer.settings.models),
        "formats": list(FORMATS),
        **warned(warnings),
    }


@router.post("/api/models", status_code=202)
def add_model(http: Request, body: ModelBody) -> dict[str, object]:
    """Start installing a model. GET /api/models follows the job."""
    service_of(http).installer.add(body.name)
    return {"status": "accepted", "name": body.name}


@router.delete("/api/models/{name}")
def remove_model(http: Request, name: str) -> dict[str, object]:
    """Delete a model from the disk. `used_by` lists the jobs that cannot go on, or be mended, without it."""
    from ...export.install import models as install

    http.app.state.synthesizer.scheduler.unload(name)
    install.remove_model(name, http.app.state.synthesizer.settings)
    jobs = [{"id": job.id, "name": job.name} for job in service_of(http).jobs.store.using(name)]
    return {"status": "success", "name": name, "used_by": jobs}


@router.delete("/api/models/jobs/{name}")
def cancel_job(http: Request, name: str) -> dict[str, object]:
    """Stop an install, or clear one that has ended, and delete its partial files. Models stay."""
    service_of(http).installer.cancel(name)
    return {"status": "success", "name": name}


def _describe_install(task: Task) -> dict[str, object]:
    message, code, values = task.step.note().values()
    shown = {name: getattr(task, name) for name in ("name", "id", "kind", "state", "done", "total")}
    return shown | {"message": message, "code": code, "values": values}


def _describe_model(
    name: str, model: Model | Damaged, loaded_bytes: int, settings: Settings
) -> dict[str, object]:
    if isinstance(model, Damaged):
        facts: dict[str, object] = {"engine": None, "precision": None, "bytes": 0, "error": str(model)}
        facts |= {"problem": our_shape(model), "first_clone": None, "abilities": []}
    else:
        facts = {"engine": model.engine, "precision": model.precision, "bytes": model.size, "error": None}
        facts |= {"first_clone": _clone_download(model, settings), "abilities": _abilities(model, settings)}
    return {"name": name, **facts, "loaded_bytes": loaded_bytes}


def _describe_entry(entry: Entry, installed: bool, settings: Settings) -> dict[str, object]:
    extra = families.family(entry.engine).extra
    return {
        "name": entry.name,
        "engine": entry.engine,
        "about": entry.about,
        "about_zh": entry.about_zh,
        "abilities": sorted(entry.abilities),
        "has_voices": entry.has_voices,
        "disk_bytes": entry.disk_bytes,
        "memory_bytes": entry.memory_bytes,
        "real_time_factor": round(entry.cost * slowness(settings), 2),
        "languages": entry.languages,
        "accent": entry.accent,
        "download_bytes": entry.download_bytes,
        "missing_extra": extra.name if extra and not importlib.util.find_spec(extra.module) else None,
        "installed": installed,
    }


def _offered_languages() -> list[str]:
    listed = {code for entry in catalogue.entries() for code in entry.languages}
    return sorted(listed.union(*(family.unlisted_languages for family in families.families())))


def _first_clone(synthesizer: Synthesizer) -> dict[str, object] | None:
    try:
        return _clone_download(cloning_models(synthesizer, None)[0], synthesizer.settings)
    except NoVoice:
        return None


def _clone_download(model: Model, settings: Settings) -> dict[str, object] | None:
    """The install that a clone onto it would have to wait for, if there is one."""
    cloning = family_of(model).cloning
    for name, graphs in all_graphs().items():
        if cloning and cloning.graphs == graphs and not has_graphs(settings.models / graphs.folder, graphs):
            return {"name": name, "download_bytes": graphs.download_bytes}
    return None


def _abilities(model: Model, settings: Settings) -> list[Ability]:
    return sorted(abilities_of(model) | ({Ability.LIVE} if runs_live(model, settings) else set()))


def _disk(folder: Path) -> dict[str, int]:
    usage = shutil.disk_usage(next(path for path in (folder, *folder.absolute().parents) if path.exists()))
    return {"free": usage.free, "total": usage.total}
