"""Holding each stage to float32 on the user's own weights, whose outliers no stand-in has."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...runtime.errors import BadInput
from ...runtime.messages import Message, Progress
from ...runtime.voices.voice import Arrays
from .layers import FP32, Precision, Weights
from .matmul import Floats, float16, int8_blocks, int8_rotated, int8_rows, int8_tensor

HALF = Precision("fp16", float16, float16, float16)
ROWS = Precision("int8", int8_rows, int8_rows, float16)
ROTATED = Precision("int8-rotated", int8_rotated, int8_rotated, float16)
BLOCKS = Precision("int8-blocks", int8_blocks, int8_blocks, float16)
# From quickest to safest; float32 follows each. In the first two, a row's result is the same in any batch.
OUTLIER_FALLBACKS = (ROTATED, Precision("int8-mixed", int8_rotated, int8_blocks, float16), BLOCKS)
ROWS_FALLBACKS = (ROWS, *OUTLIER_FALLBACKS)
ESTIMATOR_FALLBACKS = (  # it has so many rows that float32 is quicker than blocks
    Precision("int8", int8_tensor, int8_tensor, float16),
    Precision("int8-mixed", int8_rows, float16, float16),
    HALF,
)


@dataclass(frozen=True)
class Stage:
    name: str
    write: Callable[[Path, Weights], None]  # its graphs, into a folder
    tensors: Mapping[str, Floats]
    fallbacks: Sequence[Precision]
    run: Callable[[Path], list[Arrays]]  # each probe's outputs from a folder's graphs; the reference's first
    least: Mapping[str, float]  # decibels, by output
    reference: Precision = FP32  # also the last fallback


def write_stages(stages: Sequence[Stage], target: Path, precision: str, progress: Progress) -> dict[str, Any]:
    """Write and run each, in float32 or the quickest faithful precision. Returns the manifest's notes."""
    checks = []
    for done, stage in enumerate(stages):
        progress(Message("exporting"), done, len(stages))
        if precision == "fp32":
            stage.write(target, Weights(stage.tensors, FP32))
            if not all(np.isfinite(each).all() for probe in _run(stage, target) for each in probe.values()):
                raise _unusable(stage)
        else:
            checks.append(select_precision(stage, target))
    progress(Message("exporting"), len(stages), len(stages))
    return {"precision_check": checks} if checks else {}


def select_precision(stage: Stage, target: Path) -> dict[str, Any]:
    """Write the stage in each precision in turn, until it agrees with the reference on every probe."""
    reference = target / "reference"
    reference.mkdir()
    stage.write(reference, Weights(stage.tensors, stage.reference))
    expected = _run(stage, reference)
    shutil.rmtree(reference)
    fell_short: dict[str, float] = {}
    for precision in (*stage.fallbacks, stage.reference):
        stage.write(target, Weights(stage.tensors, precision))
        score, least = _weakest(expected, _run(stage, target), stage.least)
        if score >= least:
            break
        fell_short[precision.name] = score
    else:
        raise _unusable(stage)
    return {
        "stage": stage.name,
        "precision": precision.name,
        "decibels": score,
        "least": least,
        "fell_short": fell_short,
    }


def _run(stage: Stage, folder: Path) -> list[Arrays]:
    try:
        return stage.run(folder)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # onnxruntime's errors have no common base
        # Not a session's own message, which advises installing the model again.
        cause = " ".join(str(error.__cause__ or error).split())
        raise BadInput("stage_does_not_run", name=stage.name, cause=cause) from error


def _unusable(stage: Stage) -> BadInput:
    return BadInput("stage_unusable", name=stage.name, precision=stage.reference.name)


def decibels(expected: Floats, actual: Floats) -> float:
    """Signal to error. Zero, not minus infinity, for a result that is not finite: JSON has to hold it."""
    if not np.isfinite(actual).all():
        return 0.0
    error = np.square(expected.astype(np.float64) - actual).mean()
    return float(10 * np.log10(max(expected.var(dtype=np.float64), 1e-30) / max(error, 1e-30)))


def _weakest(expected: list[Arrays], actual: list[Arrays], least: Mapping[str, float]) -> tuple[float, float]:
    """The decibels, and the least allowed, of the output that does worst against its limit."""
    scores = [
        (round(decibels(exact[name], ours[name]), 1), least[name])
        for exact, ours in zip(expected, actual, strict=True)
        for name in exact
    ]
    return min(scores, key=lambda score: score[0] - score[1])
