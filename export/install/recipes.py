"""For each engine: which files to download, and how they become a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from ...runtime.errors import BadInput
from ...runtime.system.files import sha256
from ..checkpoints.files import check_folder
from ..cosyvoice.checkpoint import SPEAKERS, Checkpoint
from ..cosyvoice.config import CONFIG, read_config
from . import catalogue
from .catalogue import WEIGHTS
from .progress import Progress
from .store import Description
from .workspace import Workspace

# The disk that a CosyVoice export takes at its fullest, for each byte of float32 weights.
EXPORT_SHARE = {"int8": 0.6, "fp32": 1.05}
NEWER_CONFIGS = ("cosyvoice2.yaml", "cosyvoice3.yaml")


@dataclass(frozen=True)
class Files:
    """What to download."""

    repo: str
    required: Sequence[str]  # patterns, each of which some file has to match
    wanted: Sequence[str]
    share: float = 1.0  # of the download's size, that the model takes
    screening: Sequence[str] = ()  # small files that `screen` reads, before the large ones are fetched
    screen: Callable[[Path], object] = lambda folder: None

    def lacking(self, paths: Sequence[str]) -> list[str]:
        return [pattern for pattern in self.required if not any(fnmatch(path, pattern) for path in paths)]


@dataclass(frozen=True)
class Recipe:
    files: Files
    convert: Callable[[Path, Workspace, Progress], Description]  # from a folder, into the workspace's staging


def cosyvoice(repo: str, precision: str, variant: str | None, label: str) -> Recipe:
    """`label` is the name of the checkpoint's folder or repository."""
    if precision not in EXPORT_SHARE:
        raise BadInput(f"The precision must be int8 or fp32, not {precision!r}.", field="precision")
    if variant not in (None, *catalogue.VARIANTS):
        raise BadInput(f"The variant must be sft, instruct or base, not {variant!r}.", field="variant")

    def convert(source: Path, space: Workspace, progress: Progress) -> Description:
        from ..cosyvoice.convert import convert

        checkpoint = Checkpoint(source, progress)
        values = sum(weights.size for weights in (checkpoint.llm, checkpoint.flow, checkpoint.hift))
        space.require_space(int(4 * values * EXPORT_SHARE[precision]))
        hashes = _hashes(source, [source / name for name in (CONFIG, *WEIGHTS, SPEAKERS)])
        guess = "base" if not checkpoint.speakers else "instruct" if "instruct" in label.lower() else "sft"
        kind = catalogue.VARIANT_OF_LLM.get(hashes["llm.pt"]) or variant or guess
        if kind != "base" and not checkpoint.speakers:
            raise BadInput(
                f"{SPEAKERS}, which holds the voices of this {kind} model, is missing or empty in {source}."
            )
        return _noting(convert(checkpoint, space.staging, precision, kind, progress), hashes)

    required = (CONFIG, *WEIGHTS)
    screening = (CONFIG, *NEWER_CONFIGS)
    wanted = (*screening, SPEAKERS, *WEIGHTS)
    return Recipe(Files(repo, required, wanted, EXPORT_SHARE[precision], screening, read_config), convert)


def piper(name: str) -> Recipe:
    from ..piper import convert as piper

    def convert(source: Path, space: Workspace, progress: Progress) -> Description:
        progress(f"Preparing {name}", 0, 0)
        description = piper.convert(source, space.staging, name)
        graph = piper.find_graph(source, name)
        return _noting(description, _hashes(graph.parent, [graph, graph.with_name(f"{graph.name}.json")]))

    wanted = piper.wanted(name) if piper.is_voice_name(name) else []
    return Recipe(Files(piper.REPO, wanted, wanted), convert)


def kokoro() -> Recipe:
    from ..kokoro import convert as kokoro

    wanted = kokoro.wanted()

    def convert(source: Path, space: Workspace, progress: Progress) -> Description:
        progress("Preparing kokoro", 0, 0)
        description = kokoro.convert(source, space.staging)
        return _noting(description, _hashes(source, [source / path for path in wanted]))

    required = [*(path for path in wanted if not path.startswith("voices/")), "voices/*.bin"]
    return Recipe(Files(kokoro.REPO, required, wanted), convert)


def engine_of(source: Path) -> str:
    """Whose files a user's folder holds."""
    if source.is_file() and source.name.endswith((".onnx", ".onnx.json")):
        return "piper"
    check_folder(source)
    for engine, patterns in {
        "cosyvoice": ("cosyvoice*.yaml", *WEIGHTS),
        "kokoro": ("voices/*.bin", "onnx/model*.onnx"),
        "piper": ("**/*.onnx",),
    }.items():
        if any(any(source.glob(pattern)) for pattern in patterns):
            return engine
    raise BadInput(f"{source} holds no CosyVoice checkpoint, Kokoro model or Piper voice.")


def _hashes(folder: Path, paths: Sequence[Path]) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): sha256(path) for path in paths if path.is_file()}


def _noting(description: Description, hashes: dict[str, str]) -> Description:
    return replace(description, notes={"sources": hashes, **description.notes})
