"""CosyVoice-300M, from its torch checkpoint."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ...runtime.errors import BadInput
from ...runtime.messages import Progress
from ...runtime.model import Model
from ...runtime.voices.importing import Imported
from ..checkpoints.cosyvoice import CONFIGS, SPEAKERS
from ..install.recipes import Description, Exporter, Files, Order, Recipe, exporting
from .checkpoint import WEIGHTS, Checkpoint
from .config import CONFIG, read_config
from .speakers import imported, read_speakers

VARIANTS = {variant: variant for variant in ("sft", "instruct", "base")}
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
    def convert(
        checkpoint: Checkpoint, target: Path, hashes: dict[str, str], progress: Progress
    ) -> Description:
        from .convert import convert

        guess = (
            "base" if not checkpoint.speakers else "instruct" if "instruct" in order.label.lower() else "sft"
        )
        kind = VARIANT_OF_LLM.get(hashes["llm.pt"]) or order.variant or guess
        if kind != "base" and not checkpoint.speakers:
            raise BadInput("no_speakers", speakers=SPEAKERS, kind=kind, source=checkpoint.folder)
        return convert(checkpoint, target, order.precision, kind, progress)

    # No public source attests Instruct's hashes: they may name the variant, but must refuse no download.
    variant = order.entry.variant if order.entry else None
    hashes = HASHES[variant] if variant in ("sft", "base") else {}
    screening, share = tuple(CONFIGS.values()), EXPORT_SHARE[order.precision]
    wanted = (*screening, SPEAKERS, *WEIGHTS)
    files = Files(order.repo, (CONFIG, *WEIGHTS), wanted, share, screening, read_config, hashes=hashes)
    return exporting(files, Checkpoint, convert)


def read_voices(path: Path, model: Model) -> dict[str, Callable[[], Imported]]:
    return {name: partial(imported, arrays) for name, arrays in read_speakers(path).items()}


GRAPHS = (
    "text_encoder|lm|lm_positions|flow_encoder|estimator|estimator_times|pitch|vocoder_coarse|vocoder_fine"
)
WRITES = (r"lm_inputs\.npz", rf"({GRAPHS})\.(onnx|weights)|voice\d+\.npz")
EXPORTER = Exporter(
    (CONFIG, "cosyvoice2.yaml", *WEIGHTS),
    recipe,
    WRITES,
    variants=VARIANTS,
    published=PUBLISHED,
    read_voices=read_voices,
)
