"""A model: a folder, described by its manifest.json."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from typing_extensions import TypedDict  # the one that pydantic takes on Python 3.11

from .errors import Damaged
from .system.files import sha256
from .validation import parsed

Kind = TypeVar("Kind")

FORMAT = 2  # may hold in several graphs what format 1 held in one
FORMATS = (1, 2)
MANIFEST = "manifest.json"

Stamp = tuple[int, ...]  # of a file: writing, replacing or moving it changes this


class File(TypedDict):
    bytes: int
    sha256: str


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
    files: dict[str, File] = field(compare=False, repr=False)  # by path
    # Fitted at export. They stand beside `config`, where a release that does not know them passes them by.
    solvers: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    levels: dict[str, float] = field(default_factory=dict, compare=False, repr=False)  # presets' LUFS
    sources: dict[str, str] = field(default_factory=dict, compare=False, repr=False)  # their files' hashes
    precision_check: list[dict[str, Any]] = field(default_factory=list, compare=False, repr=False)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def size(self) -> int:
        return sum(file["bytes"] for file in self.files.values())

    @property
    def variant(self) -> str | None:
        """Which of its family's kinds of checkpoint this is, if there are several."""
        return self.config.get("variant")

    def config_as(self, kind: type[Kind]) -> Kind:
        try:
            return parsed(kind, self.config)
        except ValueError as error:
            raise damaged(self.folder, f"config.{error}") from error

    def is_current(self) -> bool:
        """False once it has been removed or replaced."""
        return stamp_of(self.folder / MANIFEST) == self.stamp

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
    return Damaged("model_damaged", name=folder.name, cause=cause)


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns
