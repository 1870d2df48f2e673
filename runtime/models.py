"""Models on disk: a folder each, described by its manifest.json."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import Damaged, NotFound, Unavailable, near_matches
from .system.files import sha256

FORMAT = 1
MANIFEST = "manifest.json"
ENGINES = ("cosyvoice", "kokoro", "piper")

Stamp = tuple[Path, int, int]  # a folder, with its manifest's inode and time: a reinstall changes it


@dataclass(frozen=True)
class Preset:
    """A voice that comes with a model."""

    name: str
    language: str  # its own, of the model's languages
    gender: str | None = None  # "female" or "male"
    file: str | None = None  # an .npz in the model's folder, with the arrays that the engine reads


@dataclass(frozen=True)
class Model:
    folder: Path
    revision: str  # the manifest's hash: it changes whenever any file does
    engine: str = field(compare=False)
    precision: str = field(compare=False)
    sample_rate: int = field(compare=False)
    languages: tuple[str, ...] = field(compare=False)
    presets: tuple[Preset, ...] = field(compare=False, repr=False)
    config: dict[str, Any] = field(compare=False, repr=False)  # the engine's own
    files: dict[str, dict[str, Any]] = field(compare=False, repr=False)  # path: {"bytes", "sha256"}

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def size(self) -> int:
        return sum(int(file["bytes"]) for file in self.files.values())

    @property
    def variant(self) -> str | None:
        """Which CosyVoice checkpoint this is: "sft", "instruct" or "base"."""
        return self.config.get("variant")

    def is_current(self) -> bool:
        """False once it has been removed or replaced."""
        try:
            return sha256(self.folder / MANIFEST) == self.revision
        except OSError:
            return False

    def verify(self, *, hashes: bool = False) -> None:
        """Raise unless every file is there, of its recorded size and, if asked, its recorded hash."""
        for name, recorded in self.files.items():
            path = self.folder / name
            if not path.is_file():
                raise damaged(self.folder, f"{name} is missing")
            if path.stat().st_size != recorded["bytes"] or (hashes and sha256(path) != recorded["sha256"]):
                raise damaged(self.folder, f"{name} is not the file that was installed")


def damaged(folder: Path, cause: object) -> Damaged:
    return Damaged(
        f"The model {folder.name} is damaged: {cause}. "
        f"Install it again: cosyvoice-lite models add {folder.name}"
    )


def read_model(folder: Path) -> Model:
    try:
        raw = (folder / MANIFEST).read_bytes()
        manifest = json.loads(raw)
        if manifest["format"] != FORMAT or manifest["engine"] not in ENGINES:
            raise Damaged(f"The model {folder.name} was made by a newer release. Upgrade CosyVoice Lite.")
        return Model(
            folder=folder,
            revision=hashlib.sha256(raw).hexdigest(),
            engine=manifest["engine"],
            precision=manifest["precision"],
            sample_rate=int(manifest["sample_rate"]),
            languages=tuple(manifest["languages"]),
            presets=tuple(Preset(**voice) for voice in manifest["voices"]),
            config=dict(manifest["config"]),
            files={
                name: {"bytes": int(file["bytes"]), "sha256": file["sha256"]}
                for name, file in dict(manifest["files"]).items()
            },
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"cannot read {MANIFEST} ({error})") from error


class ModelFolder:
    """The models directory as it is now: another process may add or remove a model at any time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen: dict[Stamp, Model | Damaged] = {}
        self._spoilt: dict[Stamp, Damaged] = {}

    def scan(self) -> dict[str, Model | Damaged]:
        """Each model by name, or why it cannot be used. Hidden folders are installs under way."""
        seen = {}
        for manifest in sorted(self.path.glob(f"[!.]*/{MANIFEST}")):
            try:
                status = manifest.stat()
            except OSError:
                continue
            stamp = (manifest.parent, status.st_ino, status.st_mtime_ns)
            known = self._seen.get(stamp)
            seen[stamp] = known if isinstance(known, Model) else _inspect(manifest.parent)
        self._seen = seen
        return {stamp[0].name: self._spoilt.get(stamp, model) for stamp, model in seen.items()}

    def suspect(self, model: Model) -> None:
        """After a failure: if the files are not those installed, set the model aside until it is replaced."""
        try:
            model.verify(hashes=True)
        except Damaged as error:
            self._spoilt |= {stamp: error for stamp, seen in self._seen.items() if seen == model}

    def usable(self) -> list[Model]:
        return [model for model in self.scan().values() if isinstance(model, Model)]

    def nothing_to_speak_with(self) -> Unavailable:
        remedy = "doctor" if self.scan() else "models add en_US-ljspeech-medium"
        return Unavailable(f"No usable voice is installed. Run: cosyvoice-lite {remedy}")

    def get(self, name: str) -> Model:
        models = self.scan()
        if name not in models:
            raise NotFound(f"No model {name!r} is installed.{near_matches(name, models)}", field="model")
        if isinstance(model := models[name], Damaged):
            raise model
        return model


def _inspect(folder: Path) -> Model | Damaged:
    try:
        model = read_model(folder)
        model.verify()
    except Damaged as error:
        return error
    return model
