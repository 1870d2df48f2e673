"""Measuring a new model's presets, so that no request has to wait for that."""

import math
from dataclasses import replace
from pathlib import Path

from ...runtime.engines.level import Levelled, measure
from ...runtime.models import Model
from ...runtime.settings import Settings
from ...runtime.system import machine
from ...runtime.voices.voice import Voice, presets
from .progress import Progress
from .recipes import Description

MEASURING = "Measuring the voices' loudness"
MOST_PRESETS = 12  # of a fine-tune's hundreds, few are ever used


def with_levels(description: Description, folder: Path, progress: Progress) -> Description:
    """`folder` holds the files that it describes. A machine that could not run them measures nothing."""
    model, settings = _staged(description, folder), Settings()
    engine = model.family.create(model, settings)
    machine.release_memory()
    if not isinstance(engine, Levelled) or engine.memory > machine.free_memory():
        return description
    voices = [voice for voice in presets(model) if engine.known(voice) is None][:MOST_PRESETS]
    levels = {}
    try:
        for done, voice in enumerate(voices):
            progress(MEASURING, done, len(voices))
            if math.isfinite(level := _level(engine, voice, settings)):
                levels[voice.name] = level
    finally:
        engine.unload()
    return replace(description, notes=description.notes | {"levels": levels}) if levels else description


def _level(engine: Levelled, voice: Voice, settings: Settings) -> float:
    steps = measure(engine.engine, voice, settings)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return float(end.value)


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
        files={path.name: {"bytes": path.stat().st_size} for path in folder.iterdir()},
        solvers=description.notes.get("solvers"),
    )
