"""A checked checkpoint to a model's files, each stage in the quickest precision that is faithful to it."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from ...runtime.engines.cosyvoice3 import LANGUAGES, tokenizer
from ...runtime.engines.cosyvoice3.config import Config
from ...runtime.engines.cosyvoice3.enrolment import MEL_RATE
from ...runtime.messages import Progress
from ..checkpoints.speakers import write_presets
from ..graphs.hift import vocoder_config, write_vocoder
from ..graphs.layers import FP32, Precision
from ..graphs.matmul import float16, int8_blocks, int8_rows, int8_tensor
from ..graphs.precision import BLOCKS, HALF, ROWS_FALLBACKS, Stage, write_stages
from ..install.recipes import Description
from .checkpoint import Checkpoint
from .config import POSITIONS
from .flow import TIMES, write_flow
from .language_model import write_language_model
from .layout import MARKERS
from .probes import MIN_DB, SENTENCES, Probes

FLOW_FALLBACKS = (
    Precision("int8", int8_tensor, int8_tensor, float16),
    Precision("int8-rows", int8_rows, int8_rows, float16),
    Precision("int8-mixed", int8_rows, int8_blocks, float16),
    BLOCKS,
)


def convert(checkpoint: Checkpoint, target: Path, precision: str, progress: Progress) -> Description:
    config = _runtime_config(checkpoint)
    np.savez(target / tokenizer.FILE, **checkpoint.tokenizer)  # type: ignore[arg-type]
    speakers = [voice["flow_speaker"] for voice in checkpoint.speakers.values()]
    size = (len(SENTENCES), checkpoint.config.speaker_size)
    probes = Probes(
        target, config, speakers or list(np.random.default_rng(0).standard_normal(size, np.float32))
    )
    notes = write_stages(_stages(checkpoint, probes), target, precision, progress)
    notes["solvers"] = {} if precision == "fp32" else probes.solvers(target, progress)
    presets = write_presets(checkpoint.speakers, target, LANGUAGES)
    return Description("cosyvoice3", precision, MEL_RATE, LANGUAGES, presets, asdict(config), notes)


def _stages(checkpoint: Checkpoint, probes: Probes) -> list[Stage]:
    lm = partial(write_language_model, config=checkpoint.qwen)
    flow = partial(write_flow, config=checkpoint.config)
    vocoder = partial(write_vocoder, config=checkpoint.config.vocoder)
    return [
        # Its reference has half-precision weights: in float32 it alone would take 1.4 GB.
        Stage("language model", lm, checkpoint.llm, (*ROWS_FALLBACKS, FP32), probes.logits, MIN_DB, HALF),
        Stage("flow", flow, checkpoint.flow, FLOW_FALLBACKS, probes.mels, MIN_DB),
        Stage("vocoder", vocoder, checkpoint.hift, (HALF,), probes.waves, MIN_DB),
    ]


def _runtime_config(checkpoint: Checkpoint) -> Config:
    given, qwen = checkpoint.config, checkpoint.qwen
    return Config(
        variant=checkpoint.variant,
        cache_shape=[qwen.layers, qwen.key_heads, qwen.head_size],
        positions=POSITIONS,
        markers=MARKERS,
        times=TIMES,
        **vars(vocoder_config(checkpoint.hift, given.vocoder, MEL_RATE))
        | {name: value for name, value in vars(given).items() if name in Config.__dataclass_fields__},
    )
