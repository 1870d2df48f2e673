"""The voices that users save: NAME.npz each, in a folder that several processes may share."""

import dataclasses
import hashlib
import json
import logging
import os
import time
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .. import catalogue, families
from ..errors import BadInput, Damaged, NotFound, SpeechError, near_matches
from ..messages import message_of
from ..model import Model
from ..system.bounded_folder import ABANDONED_SECONDS
from ..system.files import PARTIAL, atomic_write, naming_full_disk, sync
from .selection import is_role
from .voice import Arrays, Voice

FORMAT = 1
SUFFIX = ".npz"
ABOUT = "about"  # the array that holds the description, as JSON
MAX_NAME = 60  # characters: at four bytes each, they still fit a file name
MAX_BYTES = 20_000_000  # of its arrays
RESERVED = '/\\:*?"<>|'  # by some file system, and the files should copy to any
GENDERS = ("female", "male")

log = logging.getLogger("cosyvoice_lite")


class Newer(Damaged):
    """A voice file that a later release wrote."""


class Taken(BadInput):
    """A saved voice has the name, and the caller did not ask to replace it."""

    code, status = "voice_exists", 409


@dataclass(frozen=True, eq=False)
class _Saved:
    """A whole file. Its arrays are held, so that a request under way outlives a replacement."""

    engine: str
    model: str  # by name alone: the voice outlives any one export of it
    language: str
    gender: str | None
    kind: str
    revision: str
    arrays: Arrays
    designed: bool


class SavedVoices:
    def __init__(
        self, folder: Path, forget: Callable[[str, str], None] = lambda name, revision: None
    ) -> None:
        """`forget` is told of each voice that is removed or replaced."""
        self.folder, self._forget = folder, forget
        self._seen: dict[tuple[str, int, int, int, int], _Saved | Damaged] = {}

    def voices(self, models: list[Model]) -> list[Voice]:
        """Those that can speak with these models."""
        return [voice for voice in self._bind(models).values() if isinstance(voice, Voice)]

    def problems(self, models: list[Model]) -> dict[str, SpeechError]:
        """Why each of the others cannot, by name."""
        return {name: error for name, error in self._bind(models).items() if not isinstance(error, Voice)}

    def check_name(self, name: str, models: list[Model], *, replace: bool = False) -> str:
        """`name` as a voice would be saved under it; a saved voice of that name keeps its letter case."""
        name = _valid_name(name)
        if is_role(name):
            raise BadInput("name_is_role", name=name, field="name")
        for model in models:
            if _fold(name) in map(_fold, [model.name, *(preset.name for preset in model.presets)]):
                raise BadInput("name_reserved", name=name, model=model.name, field="name")
        name = self.find(name) or name
        if isinstance(saved := self._scan().get(name), Newer):
            raise BadInput(message_of(saved), field="name")
        if saved and not replace:
            raise Taken("name_saved", name=name, field="name")
        return name

    def find(self, name: str) -> str | None:
        """The spelling under which `name` is saved, if it is."""
        names = self._scan()
        return (
            name if name in names else next((saved for saved in names if _fold(saved) == _fold(name)), None)
        )

    def save(self, voice: Voice, models: list[Model], *, replace: bool = False) -> Voice:
        """Keep `voice`. It is on the disk when this returns."""
        from filelock import FileLock

        self.check_name(voice.name, models, replace=replace)  # a refusal leaves no lock file
        about = {
            "format": FORMAT,
            "engine": voice.model.engine,
            "model": voice.model.name,
            "language": voice.language,
            "gender": voice.gender,
            "kind": voice.kind,
            "designed": voice.designed,
        }
        arrays = voice.arrays()
        # No other thread or process may take the name between the check and the write.
        with naming_full_disk(self.folder), FileLock(self.folder.with_name(f".{self.folder.name}.lock")):
            name = self.check_name(voice.name, models, replace=replace)
            earlier = self._scan().get(name)
            with atomic_write(self.folder / (name + SUFFIX)) as file:
                np.savez(file, **arrays, **{ABOUT: np.array(json.dumps(about))})  # type: ignore[arg-type]
        if earlier:
            self._forget(name, getattr(earlier, "revision", ""))
        return dataclasses.replace(voice, name=name, revision=revision(arrays), arrays=arrays.copy)

    def file(self, name: str) -> bytes:
        """A saved voice as it is stored, which is also how it travels."""
        if not (found := self.find(name.rpartition("/")[2])):
            raise NotFound("no_saved_voice", name=name, field="name", **near_matches(name, self._scan()))
        return (self.folder / (found + SUFFIX)).read_bytes()

    def remove(self, name: str, models: list[Model]) -> str:
        """Delete NAME or MODEL/NAME, even if it is damaged or its model is gone. Returns its name."""
        model_name, _, bare = name.rpartition("/")
        saved = self._scan()
        found = self.find(bare) or ""
        entry = saved.get(found)
        if entry and (isinstance(entry, Damaged) or model_name in ("", entry.model)):
            (self.folder / (found + SUFFIX)).unlink(missing_ok=True)
            sync(self.folder)
            self._forget(found, getattr(entry, "revision", ""))
            return found
        for model in models:
            if model_name in ("", model.name) and any(preset.name == bare for preset in model.presets):
                raise BadInput("preset_not_removable", bare=bare, name=model.name, field="name")
        raise NotFound("no_saved_voice", name=name, field="name", **near_matches(bare, saved))

    def _bind(self, models: list[Model]) -> dict[str, Voice | SpeechError]:
        by_name = {model.name: model for model in models}
        return {
            name: saved.anew()
            if isinstance(saved, Damaged)
            else _bound(self.folder / (name + SUFFIX), saved, by_name.get(saved.model))
            for name, saved in self._scan().items()
        }

    def _scan(self) -> dict[str, _Saved | Damaged]:
        """The folder as it is now. Only files that have changed are read."""
        seen = {}
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                if entry.name.endswith(SUFFIX) and not entry.name.startswith("."):
                    with suppress(OSError):
                        status = entry.stat()
                        stamp = (
                            entry.name,
                            status.st_ino,
                            status.st_size,
                            status.st_ctime_ns,
                            status.st_mtime_ns,
                        )
                        seen[stamp] = self._seen.get(stamp) or _inspect(Path(entry))
                elif entry.name.startswith(".") and entry.name.endswith(PARTIAL):  # of a save that was killed
                    with suppress(OSError):
                        if time.time() - entry.stat().st_mtime > ABANDONED_SECONDS:
                            Path(entry).unlink()
        self._seen = seen
        return {stamp[0].removesuffix(SUFFIX): seen[stamp] for stamp in sorted(seen)}


def from_file(file: BinaryIO, name: str, models: list[Model]) -> Voice:
    """The voice in a file that this or another server saved."""
    try:
        saved = _read(file, name)
    except Newer as error:
        raise BadInput(message_of(error), field="file") from None
    except Exception as error:
        raise BadInput("not_a_voice_file", cause=error, field="file") from error
    voice = _bound(
        Path(_valid_name(name) + SUFFIX),
        saved,
        next((each for each in models if each.name == saved.model), None),
    )
    if isinstance(voice, SpeechError):
        raise voice
    return dataclasses.replace(voice, file=None)


def revision(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()


def check_gender(gender: str | None) -> str | None:
    gender = (gender or "").strip().lower()
    if gender and gender not in GENDERS:
        raise BadInput("bad_gender", gender=gender[:40], field="gender")
    return gender or None


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _valid_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not 1 <= len(name) <= MAX_NAME:
        raise BadInput("name_length", most=MAX_NAME, field="name")
    if name.startswith("."):
        raise BadInput("name_start", field="name")
    for character in name:
        # Invisible characters would make two names look alike. Spaces and emoji's joiner are wanted.
        if character in RESERVED or not (character.isprintable() or character in "\u3000\u200d"):
            raise BadInput("name_character", character=repr(character), field="name")
    return name


def _bound(file: Path, saved: _Saved, model: Model | None) -> Voice | SpeechError:
    name = file.stem
    if model is None or model.engine != saved.engine:
        remedy = catalogue.to_install(saved.model)
        return NotFound(
            "voice_lacks_model",
            name=name,
            model=saved.model,
            command=f"models add {saved.model}",
            field="voice",
            **remedy,
        )
    if any(preset.name == name for preset in model.presets):
        return BadInput("voice_shadowed", name=name, model=model.name, suffix=SUFFIX)
    return Voice(
        model,
        name,
        saved.language,
        saved.gender,
        saved.kind,
        saved.revision,
        saved.arrays.copy,
        file,
        saved.designed,
    )


def _inspect(path: Path) -> _Saved | Damaged:
    try:
        _valid_name(path.name.removesuffix(SUFFIX))
        with path.open("rb") as file:
            return _read(file, path.stem)
    except FileNotFoundError:
        raise  # removed since it was listed
    except Newer as error:
        problem: Damaged = error
    except Exception as error:  # zipfile, zlib, numpy and json each fail in their own ways
        problem = Damaged("voice_file_damaged", name=path.stem, file=path.name, cause=error)
    log.warning("%s", problem)
    return problem.anew()


def _read(file: BinaryIO, name: str) -> _Saved:
    with np.lib.npyio.NpzFile(file) as archive:
        if archive.zip and sum(part.file_size for part in archive.zip.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        about = json.loads(str(archive[ABOUT]))
        engine = about.get("engine")
        if about["format"] != FORMAT or (isinstance(engine, str) and engine not in families.NAMES):
            raise Newer("too_new", name=name)
        arrays = {name: archive[name] for name in archive if name != ABOUT}
    if missing := families.family(engine).voice_arrays - arrays.keys():
        raise ValueError(f"it lacks {' and '.join(sorted(missing))}")
    for array in arrays.values():
        if not np.isfinite(array).all():
            raise ValueError("it holds values that are not numbers")
        array.flags.writeable = False  # every request shares them
    model, language, kind = (str(about[key]) for key in ("model", "language", "kind"))
    return _Saved(
        engine,
        model,
        language,
        check_gender(about["gender"]),
        kind,
        revision(arrays),
        arrays,
        about.get("designed") is True,
    )
