"""A family's export side: export/NAME says which files to fetch, and how they become a model."""

import importlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Protocol, TypeVar

from ...runtime import families
from ...runtime.engines.family import Entry
from ...runtime.errors import BadInput, Unavailable
from ...runtime.messages import Message, Progress, message_of
from ...runtime.model import Model, Preset
from ...runtime.system.files import sha256
from ...runtime.voices.importing import Imported
from ..checkpoints.files import check_folder
from .workspace import Workspace

PRECISIONS = ("int8", "fp32")

Read = TypeVar("Read", bound="Checkpoint")


@dataclass(frozen=True)
class Order:
    """What a user asked to install."""

    name: str  # the model's
    entry: Entry | None  # None for a model of their own
    repo: str = ""
    precision: str = "int8"
    variant: str | None = None
    label: str = ""  # the names of the model and of its source, which may hint at what it is


@dataclass(frozen=True)
class Files:
    """What to download."""

    repo: str
    required: Sequence[str]  # patterns, each of which some file has to match
    wanted: Sequence[str]
    share: float = 1.0  # of the download's size, that the model takes
    screening: Sequence[str] = ()  # small files that `screen` reads, before the large ones are fetched
    screen: Callable[[Path], object] = lambda folder: None
    revision: str | None = None  # on Hugging Face, where one is known
    hashes: Mapping[str, str] = field(default_factory=dict)  # SHA-256 by path, where known
    modelscope: str = ""  # its repository there; the installer takes a model's own from its entry
    borrowed: Sequence["Files"] = ()  # small files of other repositories, for a model of the catalogue

    def lacking(self, paths: Sequence[str]) -> list[str]:
        return [pattern for pattern in self.required if not any(fnmatch(path, pattern) for path in paths)]


@dataclass(frozen=True)
class Description:
    """What a converter says of the files that it wrote."""

    engine: str
    precision: str
    sample_rate: int
    languages: Sequence[str]
    presets: Sequence[Preset]
    config: dict[str, Any]
    notes: dict[str, Any] = field(default_factory=dict)  # go in the manifest as they are


@dataclass(frozen=True)
class Recipe:
    files: Files
    convert: Callable[[Path, Workspace, Progress], Description]  # from a folder, into the workspace's staging

    def fetching(self, **changes: Any) -> "Recipe":
        return replace(self, files=replace(self.files, **changes))


@dataclass(frozen=True)
class Exporter:
    """What export/NAME declares, as `EXPORTER`. It imports what converts only when that runs."""

    markers: Sequence[str]  # patterns of files, any of which shows that a folder is this family's
    recipe: Callable[[Order], Recipe]
    # Regular expressions for its models' files, by which one whose manifest is damaged is told from a user's.
    writes: Sequence[str] = ()
    stamp: bytes = b""  # in a graph that it writes, where those names alone would not tell
    converts: bool = True  # from a checkpoint, at a precision; else its published files are graphs already
    file_suffixes: tuple[str, ...] = ()  # a user may name such a file in place of its folder
    variants: Mapping[str, str] = field(default_factory=dict)  # of its checkpoints, and their published names
    published: Collection[str] = ()  # the SHA-256 of every file of weights that its makers publish
    remarks: Callable[[Model], list[Message]] = lambda model: []  # on one just installed
    # The voices in a file that its official code saved, each made or refused when called.
    read_voices: Callable[[Path, Model], Mapping[str, Callable[[], Imported]]] | None = None
    # The models in its makers' own list, given a way to read a file of a repository.
    index: Callable[[Callable[[str, str], bytes]], list[Entry]] = lambda read_file: []


def exporter(engine: str) -> Exporter:
    declared: Exporter = importlib.import_module(f"...{engine}", __name__).EXPORTER
    return declared


def engine_of(source: Path) -> str:
    """Whose files a user's folder holds."""
    for engine in families.NAMES:
        if source.is_file() and source.name.endswith(exporter(engine).file_suffixes):
            return engine
    check_folder(source)
    return recognise(lambda pattern: any(source.glob(pattern)), source)


def recognise(holds: Callable[[str], bool], place: object) -> str:
    """The first family that has a marker in a folder or a repository."""
    for engine in families.NAMES:
        if any(map(holds, exporter(engine).markers)):
            return engine
    raise BadInput("no_model_here", place=place, titles=tuple(family.title for family in families.families()))


def is_models_folder(folder: Path, names: Collection[str]) -> bool:
    """Whether these files in it are just those that some family writes."""

    def wrote(exporter: Exporter) -> bool:
        patterns = [re.compile(pattern) for pattern in exporter.writes]
        graphs = (folder / name for name in names if name.endswith(".onnx"))
        return (
            all(any(map(pattern.fullmatch, names)) for pattern in patterns)
            and all(any(pattern.fullmatch(name) for pattern in patterns) for name in names)
            and (not exporter.stamp or any(exporter.stamp in graph.read_bytes() for graph in graphs))
        )

    return bool(names) and any(wrote(exporter(engine)) for engine in families.NAMES)


class Checkpoint(Protocol):
    bytes: int  # of its weights


def exporting(
    files: Files,
    read: Callable[[Path, Progress], Read],
    convert: Callable[[Read, Path, dict[str, str], Progress], Description],
) -> Recipe:
    """The recipe of a checkpoint. `convert` is given its files' hashes too."""

    def export(source: Path, space: Workspace, progress: Progress) -> Description:
        checkpoint = read(source, progress)
        space.require_space(int(checkpoint.bytes * files.share))
        hashes = hashes_of(source, files.wanted)
        return noting_sources(convert(checkpoint, space.staging, hashes, progress), hashes)

    return Recipe(files, export)


def hashes_of(folder: Path, names: Sequence[str]) -> dict[str, str]:
    return {name: sha256(folder / name) for name in names if (folder / name).is_file()}


def noting_sources(description: Description, hashes: dict[str, str]) -> Description:
    return replace(description, notes={"sources": hashes, **description.notes})


@contextmanager
def advising(remedy: Message) -> Iterator[None]:
    """Add a remedy to a download's failure."""
    try:
        yield
    except Unavailable as error:
        raise Unavailable(message_of(error).then(remedy)) from error
