"""CosyVoice-300M, from its torch checkpoint."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ...runtime.errors import BadInput
from ...runtime.models import Model
from ...runtime.voices.importing import Imported
from ..graphs.solver_report import solver_remarks
from ..install.progress import Progress
from ..install.recipes import Description, Exporter, Files, Order, Recipe, hashes_of, noting_sources
from ..install.store import read_manifest
from ..install.workspace import Workspace
from .checkpoint import SPEAKERS, WEIGHTS, Checkpoint
from .config import CONFIG, read_config
from .speakers import imported, read_speakers

NEWER_CONFIGS = ("cosyvoice2.yaml", "cosyvoice3.yaml")
VARIANTS = ("sft", "instruct", "base")
# The disk that an export takes at its fullest, for each byte of float32 weights.
EXPORT_SHARE = {"int8": 0.6, "fp32": 1.05}

# The published files' SHA-256, by variant. Only llm.pt tells all three apart.
_BASE = {
    "llm.pt": "59f7eb172d2f33f6c8c02709d829c83960f97876fa9886c7ea232597b51af976",
    "flow.pt": "fd80b089444a95e52956c57cdf177d7f6017a5af13b8a697717628a1d2be6b55",
    "hift.pt": "91e679b6ca1eff71187ffb4f3ab0444935594cdcc20a9bd12afad111ef8d6012",
}
_VOICED = _BASE | {SPEAKERS: "e3b1d62ca87cdcb25a9003fa0c8f2cba5c94f55b0d5f80f0b63ef8c22d919cfc"}
HASHES = {
    "base": _BASE,
    "instruct": {**_VOICED, "llm.pt": "ef23893d68b93406eae04719a3b800488921e08b394624e9a5ba69bea3a59a13"},
    "sft": {
        **_VOICED,
        "llm.pt": "d198ce56636e1eb1c9d0cb0d6e3529de8fdfd3fd45075c346296b0d6dcfc54ea",
        "flow.pt": "21eae78c105b5e1c6c337b04f667843377651b4bcfb2d43247ed3ad7fd0a3470",
    },
}
VARIANT_OF_LLM = {hashes["llm.pt"]: variant for variant, hashes in HASHES.items()}
PUBLISHED = {digest for hashes in HASHES.values() for digest in hashes.values()}


def recipe(order: Order) -> Recipe:
    if order.variant not in (None, *VARIANTS):
        raise BadInput(f"The variant must be sft, instruct or base, not {order.variant!r}.", field="variant")
    required, screening = (CONFIG, *WEIGHTS), (CONFIG, *NEWER_CONFIGS)
    wanted = (*screening, SPEAKERS, *WEIGHTS)
    files = Files(order.repo, required, wanted, EXPORT_SHARE[order.precision], screening, read_config)
    # No public source attests Instruct's hashes: they may name the variant, but must refuse no download.
    variant = order.entry.variant if order.entry else None
    hashes = HASHES[variant] if variant in ("sft", "base") else {}
    return Recipe(files, partial(_convert, order)).fetching(hashes=hashes)


def remarks(model: Model, asked_variant: str | None) -> list[str]:
    sources = read_manifest(model.folder)["sources"]
    published = {sources[name] for name in WEIGHTS} <= PUBLISHED
    origin = "the published" if published else "not a published one; taken for a fine-tune of the"
    said = [f"The checkpoint is {origin} {model.variant} model."]
    if asked_variant not in (None, model.variant):
        said.append(f"warning: llm.pt's hash says {model.variant}, not {asked_variant}.")
    return said + solver_remarks(model)


def read_voices(path: Path, model: Model) -> dict[str, Callable[[], Imported]]:
    return {name: partial(imported, arrays) for name, arrays in read_speakers(path).items()}


def _convert(order: Order, source: Path, space: Workspace, progress: Progress) -> Description:
    from .convert import convert

    checkpoint = Checkpoint(source, progress)
    values = sum(weights.size for weights in (checkpoint.llm, checkpoint.flow, checkpoint.hift))
    space.require_space(int(4 * values * EXPORT_SHARE[order.precision]))
    hashes = hashes_of(source, (CONFIG, *WEIGHTS, SPEAKERS))
    guess = "base" if not checkpoint.speakers else "instruct" if "instruct" in order.label.lower() else "sft"
    kind = VARIANT_OF_LLM.get(hashes["llm.pt"]) or order.variant or guess
    if kind != "base" and not checkpoint.speakers:
        raise BadInput(
            f"{SPEAKERS}, which holds the voices of this {kind} model, is missing or empty in {source}."
        )
    return noting_sources(convert(checkpoint, space.staging, order.precision, kind, progress), hashes)


GRAPHS = (
    "text_encoder|lm|lm_positions|flow_encoder|estimator|estimator_times|pitch|vocoder_coarse|vocoder_fine"
)
WRITES = (r"lm_inputs\.npz", rf"({GRAPHS})\.(onnx|weights)|voice\d+\.npz")
EXPORTER = Exporter(
    (CONFIG, "cosyvoice2.yaml", *WEIGHTS), recipe, WRITES, remarks=remarks, read_voices=read_voices
)
