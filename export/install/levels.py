"""Measuring a new model's presets, so that no request has to wait for that."""

import math
from dataclasses import replace
from pathlib import Path

from ...runtime.engines import completed
from ...runtime.engines.level import Levelled, measure
from ...runtime.families import family_of
from ...runtime.messages import Message, Progress
from ...runtime.model import Model
from ...runtime.settings import Settings
from ...runtime.system import machine
from ...runtime.voices.voice import presets
from .recipes import Description

MAX_PRESETS = 12  # of a fine-tune's hundreds, few are ever used


def with_levels(description: Description, folder: Path, progress: Progress) -> Description:
    """`folder` holds the files that it describes. A machine that could not run them measures nothing."""
    model, settings = _staged(description, folder), Settings()
    engine = family_of(model).create(model, settings)
    machine.release_memory()
    if not isinstance(engine, Levelled) or engine.memory > machine.free_memory():
        return description
    voices = [voice for voice in presets(model) if engine.known(voice) is None][:MAX_PRESETS]
    levels = {}
    try:
        for done, voice in enumerate(voices):
            progress(Message("measuring_loudness"), done, len(voices))
            if math.isfinite(level := completed(measure(engine.engine, voice, settings))):
                levels[voice.name] = level
    finally:
        engine.unload()
    return replace(description, notes=description.notes | {"levels": levels}) if levels else description


def _staged(description: Description, folder: Path) -> Model:
    return Model(
        folder,
        revision="",
        stamp=(),
        engine=description.engine,
        precision=description.precision,
        sample_rate=description.sample_rate,
        languages=tuple(description.languages),
        presets=tuple(description.presets),
        config=description.config,
        files={path.name: {"bytes": path.stat().st_size, "sha256": ""} for path in folder.iterdir()},
        solvers=description.notes.get("solvers", {}),
    )
