"""A checked checkpoint to a model's files, each stage in the quickest precision that is faithful to it."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from ...runtime.engines.qwen3.config import LANGUAGES
from ...runtime.models import Preset
from ...runtime.voices.voice import Arrays
from ..graphs.decoder import LEAST_LOGITS
from ..graphs.ladder import BLOCKS, HALF, OUTLIER_LADDER, ROWS_LADDER, Stage, write_stages
from ..graphs.layers import FP32, Precision, Weights
from ..graphs.matmul import float32, int8_blocks
from ..install.progress import Progress
from ..install.recipes import Description
from .causal import int8_frames
from .checkpoint import Checkpoint
from .codec import write_codec
from .config import read_codec_stack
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
PREDICTOR_LADDER = (*OUTLIER_LADDER, Precision("int8-fp32", int8_blocks, float32, float32))
CODEC_LADDER = (
    Precision("int8", int8_blocks, int8_frames, int8_frames),
    Precision("int8-mixed", int8_blocks, int8_frames, float32),
    Precision("int8-blocks", int8_blocks, int8_blocks, float32),
)
LEAST = {"hidden": LEAST_LOGITS, "logits": LEAST_LOGITS, "code_logits": LEAST_LOGITS, "wave": 25}  # decibels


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
        write_clip_encoder(
            target, codec / "encoder", read_codec_stack(sizes.encoder, "norm_eps"), config.codebooks
        )
    voices = _voices(checkpoint, talker)
    notes = write_stages(_stages(checkpoint, target, list(voices.values())), target, precision, progress)
    presets = [DESCRIBED] if config.variant == "design" else _write_presets(target, voices)
    languages = [code for code, name in LANGUAGES.items() if name in config.language_ids]
    return Description("qwen3", precision, config.sample_rate, languages, presets, asdict(config), notes)


def _stages(checkpoint: Checkpoint, target: Path, voices: list[Arrays]) -> list[Stage]:
    sizes, config = checkpoint.sizes, checkpoint.sizes.runtime

    def talker(folder: Path, w: Weights) -> None:
        write_talker(folder, w / "talker", sizes.talker.shape)

    def predictor(folder: Path, w: Weights) -> None:
        write_predictor(folder, w / "talker", sizes.predictor.shape, sizes.code_sampling)

    def codec(folder: Path, w: Weights) -> None:
        write_codec(folder, w / "decoder", read_codec_stack(sizes.decoder), config.codebooks)

    # For the talker's probes, until their own turns.
    predictor(target, Weights(checkpoint.model, BLOCKS))
    if config.variant == "base":
        codec(target, Weights(checkpoint.codec, CODEC_LADDER[0]))
    probes = Probes(target, config, voices or [{}])
    return [
        # Sixteen bits hold the checkpoint's weights, and that reference need not fit in memory.
        Stage("talker", talker, checkpoint.model, (*ROWS_LADDER, FP32), probes.talker, LEAST, HALF),
        Stage("predictor", predictor, checkpoint.model, PREDICTOR_LADDER, probes.predictor, LEAST),
        Stage("codec", codec, checkpoint.codec, CODEC_LADDER, probes.codec, LEAST),
    ]


def _voices(checkpoint: Checkpoint, talker: Weights) -> dict[str, Arrays]:
    """A preset is a row of the talker's table. Those that roles should prefer come first."""
    table, speakers = (talker / "model.codec_embedding").weight, checkpoint.sizes.speakers
    voices: dict[str, Arrays] = {}
    for name in dict.fromkeys([*(name for name in SPEAKERS if name in speakers), *speakers]):
        row, dialect = speakers[name]
        voices[name] = {"speaker": table[row]} | ({} if dialect is None else {"dialect": np.array(dialect)})
    return voices


def _write_presets(target: Path, voices: dict[str, Arrays]) -> list[Preset]:
    presets = []
    for number, (name, arrays) in enumerate(voices.items()):
        file, (language, gender) = f"voice{number}.npz", SPEAKERS.get(name, ("", None))
        presets.append(Preset(name, language, gender, file))
        np.savez(target / file, **arrays)  # type: ignore[arg-type]
    return presets
