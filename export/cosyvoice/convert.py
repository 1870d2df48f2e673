"""A checked checkpoint to a model's files, each stage in the quickest precision that is faithful to it."""

import math
import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...runtime.engines.cosyvoice.config import Config
from ...runtime.errors import BadInput
from ...runtime.models import Preset
from ..graphs.layers import FP32, Precision, Weights
from ..graphs.matmul import Floats, float16, int8_blocks, int8_rows, int8_tensor
from ..install.progress import Progress
from ..install.store import Description
from .checkpoint import Checkpoint
from .flow import write_estimator, write_flow_encoder
from .language_model import cache_shape, write_language_model, write_text_encoder
from .precision_check import Output, Probe, make_probes, run_stage, weakest
from .vocoder import context_frames, write_vocoder

LANGUAGES = {"中文": "zh", "英文": "en", "日语": "ja", "粤语": "yue", "韩语": "ko"}  # as voices' names begin
GENDERS = {"女": "female", "男": "male"}  # and end

HALF = Precision("fp16", float16, float16, float16)
# From quickest to safest; float32 follows each.
ENCODER_LADDER = (
    Precision("int8", int8_rows, int8_rows, float16),
    Precision("int8-mixed", int8_rows, int8_blocks, float16),
    Precision("int8-blocks", int8_blocks, int8_blocks, float16),
)
ESTIMATOR_LADDER = (  # it has so many rows that float32 is quicker than blocks
    Precision("int8", int8_tensor, int8_tensor, float16),
    Precision("int8-mixed", int8_rows, float16, float16),
    HALF,
)


@dataclass(frozen=True)
class Stage:
    name: str
    write: Callable[[Path, Weights], None]
    tensors: Mapping[str, Floats]
    ladder: tuple[Precision, ...]
    output: Output


def convert(
    checkpoint: Checkpoint, target: Path, precision: str, variant: str, progress: Progress
) -> Description:
    config, stages = _runtime_config(checkpoint, variant), _stages(checkpoint)
    speakers = [voice["flow_speaker"] for voice in checkpoint.speakers.values()]
    stranger = np.random.default_rng(0).standard_normal(checkpoint.config.speaker_size, np.float32)
    probes = make_probes(config, speakers or [stranger])
    checks = []
    for done, stage in enumerate(stages):
        progress("Exporting", done, len(stages))
        if precision == "fp32":
            stage.write(target, Weights(stage.tensors, FP32))
        else:
            checks.append(_write_checked(stage, target, probes))
    progress("Exporting", len(stages), len(stages))
    presets = _write_voices(checkpoint, target)
    notes = {"precision_check": checks} if checks else {}
    languages = list(LANGUAGES.values())
    return Description("cosyvoice", precision, config.sample_rate, languages, presets, asdict(config), notes)


def _stages(checkpoint: Checkpoint) -> list[Stage]:
    estimator = partial(write_estimator, heads=checkpoint.config.estimator_heads)
    vocoder = partial(write_vocoder, config=checkpoint.config)
    return [
        Stage("text encoder", write_text_encoder, checkpoint.llm, ENCODER_LADDER, Probe.text),
        Stage("language model", write_language_model, checkpoint.llm, ENCODER_LADDER, Probe.logits),
        Stage("flow encoder", write_flow_encoder, checkpoint.flow, ENCODER_LADDER, Probe.mu),
        Stage("flow estimator", estimator, checkpoint.flow, ESTIMATOR_LADDER, Probe.mel),
        Stage("vocoder", vocoder, checkpoint.hift, (HALF,), Probe.wave),
    ]


def _write_checked(stage: Stage, target: Path, probes: list[Probe]) -> dict[str, Any]:
    """Climb the ladder until the stage agrees with float32 on every probe."""
    reference = target / "reference"
    reference.mkdir()
    stage.write(reference, Weights(stage.tensors, FP32))
    expected = run_stage(reference, stage.output, probes)
    shutil.rmtree(reference)
    fell_short: dict[str, float] = {}
    for precision in (*stage.ladder, FP32):
        stage.write(target, Weights(stage.tensors, precision))
        score, least = weakest(expected, run_stage(target, stage.output, probes))
        if score >= least:
            break
        fell_short[precision.name] = score
    else:
        raise BadInput(f"The checkpoint's {stage.name} gives no usable result even in float32.")
    return {
        "stage": stage.name,
        "precision": precision.name,
        "decibels": score,
        "least": least,
        "fell_short": fell_short,
    }


def _write_voices(checkpoint: Checkpoint, target: Path) -> list[Preset]:
    presets = []
    for number, (name, arrays) in enumerate(checkpoint.speakers.items()):
        file = f"voice{number}.npz"
        np.savez(target / file, **arrays)  # type: ignore[arg-type]
        presets.append(Preset(name, LANGUAGES.get(name[:2], "zh"), GENDERS.get(name[-1:]), file))
    return presets


def _runtime_config(checkpoint: Checkpoint, variant: str) -> Config:
    given, hift = checkpoint.config, Weights(checkpoint.hift, FP32)
    mixer = hift / "m_source.l_linear"
    return Config(
        variant=variant,
        cache_shape=list(cache_shape(Weights(checkpoint.llm, FP32))),
        frame_samples=math.prod(given.upsample_rates) * given.fft_hop,
        harmonic_weights=mixer.weight[0].tolist(),
        harmonic_bias=float(mixer["bias"][0]),
        context_frames=context_frames(hift, given),
        **{name: value for name, value in vars(given).items() if name in Config.__dataclass_fields__},
    )
