"""A checked checkpoint to a model's files, each stage in the quickest precision that is faithful to it."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from ...runtime.engines.qwen3.config import LANGUAGES, POSITIONS
from ...runtime.messages import Progress
from ...runtime.model import Preset
from ...runtime.voices.voice import Arrays
from ..graphs.decoder import MIN_LOGITS_DB
from ..graphs.layers import FP32, Precision, Weights
from ..graphs.matmul import float32, int8_blocks
from ..graphs.precision import BLOCKS, HALF, OUTLIER_FALLBACKS, ROWS_FALLBACKS, Stage, write_stages
from ..install.recipes import Description
from .causal import int8_frames
from .checkpoint import Checkpoint
from .codec import write_codec
from .encoders import write_clip_encoder, write_speaker_encoder
from .predictor import write_code_odds, write_predictor
from .probes import Probes
from .talker import write_code_table, write_talker, write_text_table

SPEAKERS = {
    "vivian": ("zh", "female"),
    "serena": ("zh", "female"),
    "uncle_fu": ("zh", "male"),
    "dylan": ("zh", "male"),
    "eric": ("zh", "male"),
    "ryan": ("en", "male"),
    "aiden": ("en", "male"),
    "ono_anna": ("ja", "female"),
    "sohee": ("ko", "female"),
}
DESCRIBED = Preset("described", "")  # the design model's: whoever the instruction describes

# From quickest to safest. The trained predictor has one huge activation, which would flatten a plain row.
PREDICTOR_FALLBACKS = (*OUTLIER_FALLBACKS, Precision("int8-fp32", int8_blocks, float32, float32))
CODEC_FALLBACKS = (
    Precision("int8", int8_blocks, int8_frames, int8_frames),
    Precision("int8-mixed", int8_blocks, int8_frames, float32),
    Precision("int8-blocks", int8_blocks, int8_blocks, float32),
)
MIN_DB = {
    "hidden": MIN_LOGITS_DB,
    "logits": MIN_LOGITS_DB,
    "code_logits": MIN_LOGITS_DB,
    "wave": 25,
}  # decibels


def convert(checkpoint: Checkpoint, target: Path, precision: str, progress: Progress) -> Description:
    sizes, config, exact = checkpoint.sizes, checkpoint.sizes.runtime, precision == "fp32"
    talker = Weights(checkpoint.model, FP32) / "talker"
    np.savez(target / "bpe.npz", **checkpoint.bpe)  # type: ignore[arg-type]
    write_text_table(target, checkpoint.file, "float32" if exact else "int8", progress)
    write_code_table(target, talker, "float32" if exact else "float16")
    write_code_odds(target, sizes.code_sampling)
    if sizes.speaker_encoder:
        model, codec = (
            Weights(each, FP32 if exact else HALF) for each in (checkpoint.model, checkpoint.codec)
        )
        write_speaker_encoder(target, model / "speaker_encoder", sizes.speaker_encoder)
        write_clip_encoder(target, codec / "encoder", sizes.encoder, config.codebooks)
    voices = _voices(checkpoint, talker)
    notes = write_stages(_stages(checkpoint, target, list(voices.values())), target, precision, progress)
    presets = [DESCRIBED] if config.variant == "design" else _write_presets(target, voices)
    languages = [code for code, name in LANGUAGES.items() if name in config.language_ids]
    return Description("qwen3", precision, config.sample_rate, languages, presets, asdict(config), notes)


def _stages(checkpoint: Checkpoint, target: Path, voices: list[Arrays]) -> list[Stage]:
    sizes, config = checkpoint.sizes, checkpoint.sizes.runtime

    def talker(folder: Path, w: Weights) -> None:
        write_talker(folder, w / "talker", sizes.talker.shape(POSITIONS))

    def predictor(folder: Path, w: Weights) -> None:
        write_predictor(folder, w / "talker", sizes.predictor.shape(config.codebooks), sizes.code_sampling)

    def codec(folder: Path, w: Weights) -> None:
        write_codec(folder, w / "decoder", sizes.decoder, config.codebooks)

    # For the talker's probes, until their own turns.
    predictor(target, Weights(checkpoint.model, BLOCKS))
    if config.variant == "base":
        codec(target, Weights(checkpoint.codec, CODEC_FALLBACKS[0]))
    probes = Probes(target, config, voices or [{}])
    return [
        # Sixteen bits hold the checkpoint's weights, and that reference need not fit in memory.
        Stage("talker", talker, checkpoint.model, (*ROWS_FALLBACKS, FP32), probes.talker, MIN_DB, HALF),
        Stage("predictor", predictor, checkpoint.model, PREDICTOR_FALLBACKS, probes.predictor, MIN_DB),
        Stage("codec", codec, checkpoint.codec, CODEC_FALLBACKS, probes.codec, MIN_DB),
    ]


def _voices(checkpoint: Checkpoint, talker: Weights) -> dict[str, Arrays]:
    """A preset is a row of the talker's table. Those that roles should prefer come first."""
    table, speakers = (talker / "model.codec_embedding").weight, checkpoint.sizes.talker
    if checkpoint.sizes.runtime.variant != "custom":
        return {}
    voices: dict[str, Arrays] = {}
    for name in dict.fromkeys([*(name for name in SPEAKERS if name in speakers.spk_id), *speakers.spk_id]):
        row = speakers.spk_id[name]
        dialect = checkpoint.sizes.runtime.language_ids.get(str(speakers.spk_is_dialect.get(name)))
        voices[name] = {"speaker": table[row]} | ({} if dialect is None else {"dialect": np.array(dialect)})
    return voices


def _write_presets(target: Path, voices: dict[str, Arrays]) -> list[Preset]:
    presets = []
    for number, (name, arrays) in enumerate(voices.items()):
        file, (language, gender) = f"voice{number}.npz", SPEAKERS.get(name, ("", None))
        presets.append(Preset(name, language, gender, file))
        np.savez(target / file, **arrays)  # type: ignore[arg-type]
    return presets
