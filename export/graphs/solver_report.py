"""What export says of the solvers that it fitted. Apart from the fitting, which imports onnx."""

from typing import Any

from ...runtime.inference.solver import PLAIN, PROMPTED, STEPS
from ...runtime.models import Model

VOICES = {PLAIN: "preset voices", PROMPTED: "cloned voices"}


def solver_remarks(model: Model) -> list[str]:
    return [
        f"Flow steps for {VOICES[kind]}: {'; '.join(_describe(*each) for each in qualities.items())}."
        for kind, qualities in (model.solvers or {}).items()
    ]


def _describe(quality: str, record: dict[str, Any]) -> str:
    if "weights" not in record:
        return f"{quality} {record['steps']}, plain (no fewer came close enough)"
    scores = f"{record['decibels']:.0f} dB against the official {STEPS}, at least {record['least']:.0f}"
    return f"{quality} {record['steps']}, fitted ({scores})"
