"""A checked checkpoint to a model's files, each stage in the quickest precision that is faithful to it."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from ...runtime.engines.cosyvoice import LANGUAGES
from ...runtime.engines.cosyvoice.config import Config
from ...runtime.voices.voice import Arrays
from ..checkpoints.speakers import write_presets
from ..graphs.hift import vocoder_config, write_vocoder
from ..graphs.ladder import ESTIMATOR_LADDER, HALF, OUTLIER_LADDER, ROWS_LADDER, Stage, write_stages
from ..graphs.layers import FP32, Weights
from ..install.progress import Progress
from ..install.recipes import Description
from .checkpoint import Checkpoint
from .flow import write_estimator, write_flow_encoder
from .language_model import cache_shape, write_language_model, write_text_encoder
from .precision_check import LEAST, Output, Probe, cache_peaks, make_probes, run_stage
from .solver_examples import fit_flow

STRANGERS = 7  # made-up voices, for checking a model that has none


def convert(
    checkpoint: Checkpoint, target: Path, precision: str, variant: str, progress: Progress
) -> Description:
    config = _runtime_config(checkpoint, variant)
    shape = STRANGERS, checkpoint.config.speaker_size
    strangers = np.random.default_rng(0).standard_normal(shape, np.float32)
    speakers = [voice["flow_speaker"] for voice in checkpoint.speakers.values()] or list(strangers)
    notes = write_stages(_stages(checkpoint, make_probes(config, speakers)), target, precision, progress)
    notes["solvers"] = {} if precision == "fp32" else fit_flow(target, config, speakers, progress)
    presets = write_presets(checkpoint.speakers, target, LANGUAGES)
    return Description("cosyvoice", precision, config.sample_rate, LANGUAGES, presets, asdict(config), notes)


def _stages(checkpoint: Checkpoint, probes: list[Probe]) -> list[Stage]:
    estimator = partial(write_estimator, heads=checkpoint.config.estimator_heads)
    vocoder = partial(write_vocoder, config=checkpoint.config.vocoder, exact_pitch=False)
    language_model = partial(write_language_model, cache_peaks=partial(cache_peaks, probes))
    llm, flow = checkpoint.llm, checkpoint.flow

    def on(output: Output) -> Callable[[Path], list[Arrays]]:
        return partial(run_stage, output, probes)

    return [
        Stage("text encoder", write_text_encoder, llm, ROWS_LADDER, on(Probe.text), LEAST),
        Stage("language model", language_model, llm, OUTLIER_LADDER, on(Probe.logits), LEAST),
        Stage("flow encoder", write_flow_encoder, flow, ROWS_LADDER, on(Probe.mu), LEAST),
        Stage("flow estimator", estimator, flow, ESTIMATOR_LADDER, on(Probe.mel), LEAST),
        Stage("vocoder", vocoder, checkpoint.hift, (HALF,), on(Probe.wave), LEAST),
    ]


def _runtime_config(checkpoint: Checkpoint, variant: str) -> Config:
    given = checkpoint.config
    shared = {name: value for name, value in vars(given).items() if name in Config.__dataclass_fields__}
    return Config(
        variant=variant,
        cache_shape=list(cache_shape(Weights(checkpoint.llm, FP32))),
        **vars(vocoder_config(checkpoint.hift, given.vocoder, given.sample_rate)) | shared,
    )
