"""Qwen3-TTS 12Hz, from its safetensors checkpoint."""

import math
from functools import partial
from pathlib import Path

from ...runtime.engines.qwen3 import PUBLISHED_AS
from ...runtime.errors import BadInput
from ...runtime.models import Model
from ..install.progress import Progress
from ..install.recipes import Description, Exporter, Files, Order, Recipe, hashes_of, noting_sources
from ..install.store import read_manifest
from ..install.workspace import Workspace
from .files import CODEC_CONFIG, CODEC_WEIGHTS, CONFIG, CONFIGS, FILES, PUBLISHED, SHARED_HASHES, WEIGHTS

# The disk that an export takes at its fullest, for each byte of the checkpoint's 16-bit weights.
EXPORT_SHARE = {"int8": 0.9, "fp32": 2.0}


def recipe(order: Order) -> Recipe:
    if order.variant not in (None, *PUBLISHED_AS):
        raise BadInput(f"The variant must be custom, base or design, not {order.variant!r}.", field="variant")
    published = PUBLISHED.get(order.entry.name) if order.entry else None
    files = Files(
        order.repo,
        FILES,
        FILES,
        EXPORT_SHARE[order.precision],
        CONFIGS,
        _screen,
        revision=published.revision if published else None,
        hashes={**SHARED_HASHES, WEIGHTS: published.weights} if published else {},
    )
    return Recipe(files, partial(_convert, order))


def remarks(model: Model, asked_variant: str | None) -> list[str]:
    weights = read_manifest(model.folder)["sources"][WEIGHTS]
    published = any(each.weights == weights for each in PUBLISHED.values())
    origin = "the published" if published else "not a published one; taken for a fine-tune of the"
    said = [f"The checkpoint is {origin} {PUBLISHED_AS[model.config['variant']]} model."]
    if asked_variant not in (None, model.variant):
        said.append(f"warning: {CONFIG} says {model.variant}, not {asked_variant}.")
    if model.variant == "design":
        said.append('To make a voice: cosyvoice-lite voices design NAME "DESCRIPTION"')
    return said


def _screen(folder: Path) -> None:
    from .config import read_config

    read_config(folder)


def _convert(order: Order, source: Path, space: Workspace, progress: Progress) -> Description:
    from .checkpoint import Checkpoint
    from .convert import convert

    checkpoint = Checkpoint(source, progress)
    values = checkpoint.model.size + checkpoint.codec.size + math.prod(checkpoint.sizes.text_table)
    space.require_space(int(2 * values * EXPORT_SHARE[order.precision]))
    hashes = hashes_of(source, FILES)
    return noting_sources(convert(checkpoint, space.staging, order.precision, progress), hashes)


WRITES = (
    r"(text|codes)\.npy|bpe\.npz|voice\d+\.npz",
    r"code_odds\.onnx",
    r"(talker|predictor|codec|code_odds|speaker_encoder|clip_encoder)\.(onnx|weights)",
)
EXPORTER = Exporter((CODEC_CONFIG, CODEC_WEIGHTS), recipe, WRITES, remarks=remarks)
