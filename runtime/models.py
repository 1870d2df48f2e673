"""Models on disk: a folder each, described by its manifest.json."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import families
from .errors import Damaged, NotFound, near_matches
from .messages import Message
from .system.files import sha256

if TYPE_CHECKING:
    from .engines.family import Ability, Family

FORMAT = 2  # may hold in several graphs what format 1 held in one
FORMATS = (1, 2)
MANIFEST = "manifest.json"

Stamp = tuple[int, ...]  # of a file: writing, replacing or moving it changes this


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
    stamp: Stamp = field(repr=False)  # the manifest's: installing the same files again changes it
    engine: str = field(compare=False)
    precision: str = field(compare=False)
    sample_rate: int = field(compare=False)
    languages: tuple[str, ...] = field(compare=False)
    presets: tuple[Preset, ...] = field(compare=False, repr=False)
    config: dict[str, Any] = field(compare=False, repr=False)  # the engine's own
    files: dict[str, dict[str, Any]] = field(compare=False, repr=False)  # path: {"bytes", "sha256"}
    # Fitted at export. They stand beside `config`, where a release that does not know them passes them by.
    solvers: dict[str, Any] | None = field(default=None, compare=False, repr=False)
    levels: dict[str, float] = field(default_factory=dict, compare=False, repr=False)  # presets' LUFS

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def size(self) -> int:
        return sum(int(file["bytes"]) for file in self.files.values())

    @property
    def variant(self) -> str | None:
        """Which of its family's kinds of checkpoint this is, if there are several."""
        return self.config.get("variant")

    @property
    def family(self) -> "Family":
        return families.family(self.engine)

    @property
    def abilities(self) -> frozenset["Ability"]:
        return self.family.abilities(self)

    def is_current(self) -> bool:
        """False once it has been removed or replaced."""
        return _stamp(self.folder / MANIFEST) == self.stamp

    def verify(self, *, hashes: bool = False) -> None:
        """Raise unless every file is there, of its recorded size and, if asked, its recorded hash."""
        for name, recorded in self.files.items():
            path = self.folder / name
            try:
                resized = path.stat().st_size != recorded["bytes"]
                if resized or (hashes and sha256(path) != recorded["sha256"]):
                    raise damaged(self.folder, f"{name} is not the file that was installed")
            except FileNotFoundError:
                raise damaged(self.folder, f"{name} is missing") from None
            except OSError as error:
                raise damaged(self.folder, f"{name} cannot be read ({error.strerror})") from None


def damaged(folder: Path, cause: object) -> Damaged:
    return Damaged(
        Message(
            f"The model {folder.name} is damaged: {cause}. "
            f"Install it again: cosyvoice-lite models add {folder.name}",
            "model_damaged",
            name=folder.name,
        )
    )


def read_model(folder: Path) -> Model:
    try:
        stamp = _stamp(folder / MANIFEST)
        raw = (folder / MANIFEST).read_bytes()
        manifest = json.loads(raw)
        if manifest["format"] not in FORMATS or manifest["engine"] not in families.NAMES:
            raise Damaged(
                Message(
                    f"The model {folder.name} was made by a newer release. Upgrade CosyVoice Lite.",
                    "too_new",
                    name=folder.name,
                )
            )
        return Model(
            folder=folder,
            revision=hashlib.sha256(raw).hexdigest(),
            stamp=stamp,
            engine=manifest["engine"],
            precision=manifest["precision"],
            sample_rate=int(manifest["sample_rate"]),
            languages=families.family(manifest["engine"]).languages or tuple(manifest["languages"]),
            presets=tuple(Preset(**voice) for voice in manifest["voices"]),
            config=dict(manifest["config"]),
            files={
                name: {"bytes": int(file["bytes"]), "sha256": file["sha256"]}
                for name, file in dict(manifest["files"]).items()
            },
            solvers=dict(manifest["solvers"]) if "solvers" in manifest else None,
            levels={name: float(level) for name, level in dict(manifest.get("levels", {})).items()},
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"cannot read {MANIFEST} ({error})") from error


class ModelFolder:
    """The models directory as it is now: another process may add or remove a model at any time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen: dict[Path, Model] = {}
        self._hashed: dict[Path, tuple[list[Stamp], Damaged | None]] = {}  # good until a file changes

    def scan(self) -> dict[str, Model | Damaged]:
        """Each model by name, or why it cannot be used. Hidden folders are installs under way."""
        found: dict[str, Model | Damaged] = {}
        seen = {}
        for manifest in sorted(self.path.glob(f"[!.]*/{MANIFEST}")):
            folder = manifest.parent
            known = self._seen.get(folder)
            model = found[folder.name] = known if known and known.is_current() else _inspect(folder)
            if isinstance(model, Model):
                seen[folder] = model
                stamps, fault = self._hashed.get(folder, ([], None))
                if fault and stamps == _stamps(model):
                    found[folder.name] = fault.anew()
        self._seen = seen
        return found

    def check(self, model: Model) -> None:
        """Before loading: spoilt weights may well run, and their sound would be cached and saved."""
        stamps = _stamps(model)
        if self._hashed.get(model.folder) == (stamps, None):
            return
        try:
            model.verify(hashes=True)
        except Damaged as error:
            if model.is_current():
                self._hashed[model.folder] = stamps, error.anew()
            raise
        self._hashed[model.folder] = stamps, None

    def usable(self) -> list[Model]:
        return [model for model in self.scan().values() if isinstance(model, Model)]

    def get(self, name: str) -> Model:
        models = self.scan()
        if name not in models:
            raise NotFound(
                Message(
                    f"No model {name!r} is installed.{near_matches(name, models)}",
                    "model_gone",
                    name=name[:80],
                ),
                field="model",
            )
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


def _stamps(model: Model) -> list[Stamp]:
    return [_stamp(model.folder / name) for name in (MANIFEST, *model.files)]


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_ctime_ns
