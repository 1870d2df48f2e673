"""A checked checkpoint to a model's files, each stage in the quickest precision that is faithful to it."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from ...runtime.engines.cosyvoice import LANGUAGES
from ...runtime.engines.cosyvoice.config import Config
from ...runtime.messages import Progress
from ...runtime.voices.voice import Arrays
from ..checkpoints.speakers import write_presets
from ..graphs.hift import vocoder_config, write_vocoder
from ..graphs.layers import FP32, Weights
from ..graphs.precision import (
    ESTIMATOR_FALLBACKS,
    HALF,
    OUTLIER_FALLBACKS,
    ROWS_FALLBACKS,
    Stage,
    write_stages,
)
from ..install.recipes import Description
from .checkpoint import Checkpoint
from .flow import write_estimator, write_flow_encoder
from .language_model import cache_shape, write_language_model, write_text_encoder
from .precision_check import MIN_DB, Output, Probe, cache_peaks, make_probes, run_stage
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
        Stage("text encoder", write_text_encoder, llm, ROWS_FALLBACKS, on(Probe.text), MIN_DB),
        Stage("language model", language_model, llm, OUTLIER_FALLBACKS, on(Probe.logits), MIN_DB),
        Stage("flow encoder", write_flow_encoder, flow, ROWS_FALLBACKS, on(Probe.mu), MIN_DB),
        Stage("flow estimator", estimator, flow, ESTIMATOR_FALLBACKS, on(Probe.mel), MIN_DB),
        Stage("vocoder", vocoder, checkpoint.hift, (HALF,), on(Probe.wave), MIN_DB),
    ]


def _runtime_config(checkpoint: Checkpoint, variant: str) -> Config:
    given = checkpoint.config
    shared = {name: value for name, value in vars(given).items() if name in Config.__dataclass_fields__}
    return Config(
        variant=variant,
        cache_shape=list(cache_shape(Weights(checkpoint.llm, FP32))),
        **vars(vocoder_config(checkpoint.hift, given.vocoder, given.sample_rate)) | shared,
    )
