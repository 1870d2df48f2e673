"""The ways from noise to a mel along a flow, and which of them a request gets."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import Damaged
from ..families import family_of
from ..model import Model, damaged
from ..request import Request
from ..settings import QUALITY_STEPS, Settings

Floats = NDArray[np.float32]
# For a step's number and x: the guided velocity and, unless the guidance is 0, the free one.
Velocities = Callable[[int, Floats], Sequence[Floats]]

STEPS = QUALITY_STEPS["best"]  # the official solver's
MIN_FITTED_DB = 20.0  # below this, least squares comes close only by blurring
PLAIN, PROMPTED = "plain", "prompted"  # kinds of voice, by whether the flow is given a clip


def schedule(steps: int) -> Floats:
    return (1 - np.cos(np.linspace(0, np.pi / 2, steps + 1))).astype(np.float32)


@dataclass(frozen=True)
class Euler:
    steps: int
    guidance: float

    @property
    def times(self) -> tuple[float, ...]:
        return tuple(schedule(self.steps)[:-1].tolist())

    def solve(self, x: Floats, velocities: Velocities) -> Iterator[Floats]:
        for step, interval in enumerate(np.diff(schedule(self.steps))):
            guided, *free = velocities(step, x)
            x = x + interval * (guided + self.guidance * (guided - free[0]) if free else guided)
            yield x


@dataclass(frozen=True)
class Fitted:
    """Visits a few of the official steps. Each next x is a mix of the noise and all velocities so far."""

    visited: tuple[int, ...]
    weights: tuple[tuple[float, ...], ...]  # for each step: the noise's, then each velocity's in turn
    guidance: float

    @property
    def times(self) -> tuple[float, ...]:
        return tuple(schedule(STEPS)[list(self.visited)].tolist())

    def solve(self, x: Floats, velocities: Velocities) -> Iterator[Floats]:
        terms = [x]
        for step, weights in enumerate(self.weights):
            terms += velocities(step, x)
            x = mix(weights, terms)
            yield x


# Either has a time for each step, and yields x after each. It treats every frame alike and keeps nothing,
# so it may be given a block of frames at a time.
Solver = Euler | Fitted


def mix(weights: Sequence[float], terms: Sequence[Floats]) -> Floats:
    total = np.zeros_like(terms[0])
    for weight, term in zip(weights, terms, strict=True):
        total += np.float32(weight) * term
    return total


class Choice(NamedTuple):
    """Fields for a family's options."""

    steps: int
    guidance: float
    fitted: str = ""  # the quality whose fitted solver to take; else Euler's


def choose(model: Model, request: Request, settings: Settings, kind: str) -> Choice:
    """A fitted solver serves only as it was checked. The steps are those that this kind of voice takes."""
    quality, own = request.quality or settings.quality, model.config["guidance"]
    guidance = settings.guidance if settings.guidance >= 0 else own
    if settings.steps and not request.quality:
        return Choice(settings.steps, guidance)
    steps = family_of(model).plain_steps[quality]
    if guidance != own or not model.solvers:
        return Choice(steps, guidance)
    with suppress(Damaged):  # which is told when the model speaks: listing voices must go on
        steps = len(_recorded(model, kind, quality).times)
    return Choice(steps, guidance, quality)


def solver_for(model: Model, options: Any, prompted: bool) -> Solver:
    """`options` has the fields of a `Choice`."""
    if options.fitted:
        return _recorded(model, PROMPTED if prompted else PLAIN, options.fitted)
    return Euler(options.steps, options.guidance)


def _recorded(model: Model, kind: str, quality: str) -> Solver:
    guidance = model.config["guidance"]
    try:
        record = model.solvers.get(kind, {}).get(quality, {})
        if "weights" not in record or record["decibels"] < MIN_FITTED_DB:
            return Euler(family_of(model).plain_steps[quality], guidance)
        visited = tuple(range(STEPS)[step] for step in record["visited"])
        weights = tuple(tuple(map(float, row)) for row in record["weights"])
        sizes = [1 + (2 if guidance else 1) * (step + 1) for step in range(len(visited))]
        if not weights or list(map(len, weights)) != sizes or not np.isfinite(sum(map(sum, weights))):
            raise ValueError("the weights do not fit the steps")
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(model.folder, f"its solver cannot be read ({error})") from error
    return Fitted(visited, weights, guidance)
