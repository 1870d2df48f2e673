"""A voice: a model, and the arrays that make it sound like someone."""

import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import Damaged
from ..messages import Message
from ..model import Model

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Voice:
    """`arrays()` gives what its model's family reads."""

    model: Model
    name: str
    language: str
    gender: str | None = None
    kind: str = "preset"  # or "clone", "mix"
    revision: str = ""  # changes with the arrays, so that the cache never plays a replaced voice
    arrays: Callable[[], Arrays] = field(default=dict, compare=False, repr=False)
    file: Path | None = field(default=None, compare=False, repr=False)  # of a saved one
    designed: bool = field(default=False, compare=False, repr=False)  # a clone of a described speaker

    def is_among(self, names: Iterable[str]) -> bool:
        return any(name.casefold() in (self.id.casefold(), self.name.casefold()) for name in names)

    @property
    def is_removed(self) -> bool:
        return self.file is not None and not self.file.exists()

    @property
    def id(self) -> str:
        return f"{self.model.name}/{self.name}"

    @property
    def languages(self) -> tuple[str, ...]:
        return self.model.languages


def presets(model: Model) -> list[Voice]:
    return [
        Voice(
            model,
            preset.name,
            preset.language,
            preset.gender,
            arrays=partial(read_arrays, model.folder / preset.file) if preset.file else dict,
        )
        for preset in model.presets
    ]


def first_of_each_model(voices: Sequence[Voice]) -> list[Voice]:
    """Smallest model first."""
    firsts = {voice.model: voice for voice in reversed(voices)}
    return sorted(firsts.values(), key=lambda voice: voice.model.size)


def read_arrays(path: Path) -> Arrays:
    try:
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise Damaged("voice_file_damaged", name=path.stem, file=path.name, cause=error) from error


class Made(NamedTuple):
    """A voice that is not saved yet, and what its maker should know."""

    voice: Voice
    warnings: list[Message]
