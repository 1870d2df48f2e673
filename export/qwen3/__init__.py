"""Qwen3-TTS 12Hz, from its safetensors checkpoint."""

from ...runtime.engines.qwen3 import PUBLISHED_AS
from ...runtime.messages import Message
from ..install.recipes import (
    Exporter,
    Files,
    Order,
    Recipe,
    exporting,
)
from .files import CODEC_CONFIG, CODEC_WEIGHTS, CONFIGS, FILES, PUBLISHED, SHARED_HASHES, WEIGHTS

# The disk that an export takes at its fullest, for each byte of the checkpoint's 16-bit weights.
EXPORT_SHARE = {"int8": 0.9, "fp32": 2.0}


def recipe(order: Order) -> Recipe:
    from .checkpoint import Checkpoint
    from .config import Configs
    from .convert import convert

    published = PUBLISHED.get(order.entry.name) if order.entry else None
    files = Files(
        order.repo,
        FILES,
        FILES,
        EXPORT_SHARE[order.precision],
        CONFIGS,
        Configs,
        revision=published.revision if published else None,
        hashes={**SHARED_HASHES, WEIGHTS: published.weights} if published else {},
    )
    return exporting(
        files,
        Checkpoint,
        lambda checkpoint, target, _, progress: convert(checkpoint, target, order.precision, progress),
    )


WRITES = (
    r"(text|codes)\.npy|bpe\.npz|voice\d+\.npz",
    r"code_odds\.onnx",
    r"(talker|predictor|codec|code_odds|speaker_encoder|clip_encoder)\.(onnx|weights)",
)
EXPORTER = Exporter(
    (CODEC_CONFIG, CODEC_WEIGHTS),
    recipe,
    WRITES,
    variants=PUBLISHED_AS,
    published=(SHARED_HASHES[CODEC_WEIGHTS], *(each.weights for each in PUBLISHED.values())),
    remarks=lambda model: [Message("to_design")] * (model.variant == "design"),
)
