"""Fitting a flow solver of few steps to the official one, and checking it on other speech."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...runtime.inference.solver import MIN_FITTED_DB, STEPS, Euler, Fitted, Solver, mix, schedule
from ...runtime.messages import Message, Progress
from ...runtime.settings import QUALITY_STEPS
from .matmul import Floats
from .precision import decibels

MIN_DB = 30.0  # decibels of agreement that `best` needs
CANDIDATES = 4  # sets of steps that are run, of each size
LASTING = 0.2  # roughly the share of a hop's error that later steps do not mend
MARGIN_DB = 3.0  # decibels short of a goal, within which more work may still reach it
FITTING = Message("fitting_solver")

Visited = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Example:
    """A stretch of speech for the flow to make."""

    noise: Floats  # (frames, bins)
    velocities: Callable[[float, Floats], Sequence[Floats]]  # at a time and x: the guided and the free
    prompt_frames: int = 0  # at the start; they are not scored

    def solve(self, solver: Solver) -> Floats:
        times, branches = solver.times, 2 if solver.guidance else 1
        *_, mel = solver.solve(self.noise, lambda step, x: self.velocities(times[step], x)[:branches])
        return mel

    def agreement(self, expected: Floats, actual: Floats) -> float:
        """In decibels, less each bin's mean, which any solver gets right."""
        mean = expected[self.prompt_frames :].mean(axis=0)
        return decibels(expected[self.prompt_frames :] - mean, actual[self.prompt_frames :] - mean)


def fit_solvers(
    fitting: Sequence[Example],
    scoring: Mapping[str, Sequence[Example]],
    guidance: float,
    progress: Progress,
    plain_steps: Mapping[str, int] = QUALITY_STEPS,
) -> dict[str, Any]:
    """The manifest's `solvers`: for each kind of voice in `scoring`, the fewest steps for each quality.

    At the very most, a fitting example takes 154 steps and a scoring one 61.
    """
    total = len(scoring) * (STEPS - 1)
    progress(FITTING, 0, total)
    search, records = Search(fitting, guidance), {}
    for number, (kind, examples) in enumerate(scoring.items()):
        judge, record = Judge(examples, guidance, plain_steps["fast"]), {}
        for steps in range(1, STEPS):
            for quality, goals in judge.goals.items():
                if quality in record or steps > plain_steps[quality]:
                    continue
                solver = search.best(steps, min(goals))
                if solver and judge.passes(solver, goals):
                    record[quality] = judge.record(solver, goals)
            progress(FITTING, number * (STEPS - 1) + steps, total)
        records[kind] = {
            quality: record.get(quality, {"steps": steps}) for quality, steps in plain_steps.items()
        }
    return records


class Search:
    """Finds the steps to visit, and their weights by least squares."""

    def __init__(self, examples: Sequence[Example], guidance: float) -> None:
        self._examples, self._guidance = examples, guidance
        self._ends = np.cumsum([len(example.noise) for example in examples])[:-1]
        self._noise = np.concatenate([example.noise for example in examples])
        self._official: list[Sequence[Floats]] = []  # each step's velocities

        def noted(step: int, x: Floats) -> Sequence[Floats]:
            self._official.append(self._velocities(step, x))
            return self._official[-1]

        self._path = [self._noise, *Euler(STEPS, guidance).solve(self._noise, noted)]
        self._fit, self._run = cache(self._fit_uncached), cache(self._run_uncached)
        self._hop_error = cache(self._hop_error_uncached)

    def best(self, steps: int, goal: float) -> Fitted | None:
        """None if it is far from the goal even on the speech that it was fitted to."""
        sets = [(0, *later) for later in combinations(range(1, STEPS), steps - 1)]
        first, *others = sorted(sets, key=self._estimated_error)[:CANDIDATES]
        if self._fit(first)[0] < goal - MARGIN_DB:
            return None
        return max(map(self._fit, [first, *others]), key=lambda fit: fit[0])[1]

    def _fit_uncached(self, visited: Visited) -> tuple[float, Fitted]:
        rows, terms = self._run(visited)
        last = _least_squares(terms, self._path[-1])
        parts = (np.split(mel, self._ends) for mel in (self._path[-1], mix(last, terms)))
        scores = [example.agreement(*mels) for example, *mels in zip(self._examples, *parts, strict=True)]
        return float(np.mean(scores)), Fitted(visited, (*rows, last), self._guidance)

    def _run_uncached(self, visited: Visited) -> tuple[list[tuple[float, ...]], list[Floats]]:
        """The weights that lead to each step after the first, and the terms that are then at hand.

        Velocities are taken at the x that the solver really reaches, so later weights mend earlier errors.
        """
        if len(visited) == 1:
            return [], [self._noise, *self._official[0]]
        rows, terms = self._run(visited[:-1])
        row = _least_squares(terms, self._path[visited[-1]])
        return [*rows, row], [*terms, *self._velocities(visited[-1], mix(row, terms))]

    def _estimated_error(self, visited: Visited) -> float:
        """The error of each hop if it began on the official path, summed. It costs no run of the network."""
        earlier = sum(self._hop_error(visited[:hop], visited[hop]) for hop in range(1, len(visited)))
        return LASTING * earlier + self._hop_error(visited, STEPS)

    def _hop_error_uncached(self, visited: Visited, end: int) -> float:
        each = len(self._official[0])
        known = [0, *(1 + each * step + branch for step in visited for branch in range(each))]
        target = each * STEPS + end
        across = self._products[known, target]
        weights = np.linalg.lstsq(self._products[np.ix_(known, known)], across)[0]
        return float(self._products[target, target] - weights @ across)

    @cached_property
    def _products(self) -> NDArray[np.float64]:
        """Of the noise, the official velocities and each later x, with one another."""
        return _gram([self._noise, *(each for step in self._official for each in step), *self._path[1:]])

    def _velocities(self, step: int, x: Floats) -> list[Floats]:
        time, parts = float(schedule(STEPS)[step]), np.split(x, self._ends)
        found = [example.velocities(time, part) for example, part in zip(self._examples, parts, strict=True)]
        return [np.concatenate(branch) for branch in zip(*found, strict=True)][: 2 if self._guidance else 1]


class Judge:
    """Scores solvers on examples, each of which has to reach its own goal."""

    def __init__(self, examples: Sequence[Example], guidance: float, fast_steps: int) -> None:
        self._examples = examples
        self._official = {example: example.solve(Euler(STEPS, guidance)) for example in examples}
        self._score = cache(self._score_uncached)
        plain = [self._score(example, Euler(fast_steps, guidance)) for example in examples]
        # `fast` is as close as Euler's was, within the floor and what `best` needs.
        fast = [min(max(score, MIN_FITTED_DB), MIN_DB) for score in plain]
        self.goals = {"best": [MIN_DB] * len(examples), "fast": fast}

    def passes(self, solver: Fitted, goals: Sequence[float]) -> bool:
        return all(
            self._score(each, solver) >= goal for each, goal in zip(self._examples, goals, strict=True)
        )

    def record(self, solver: Fitted, goals: Sequence[float]) -> dict[str, Any]:
        return {
            "steps": len(solver.visited),
            "decibels": round(min(self._score(example, solver) for example in self._examples), 1),
            "least": round(min(goals), 1),
            "visited": solver.visited,
            "weights": solver.weights,
        }

    def _score_uncached(self, example: Example, solver: Solver) -> float:
        return example.agreement(self._official[example], example.solve(solver))


def _least_squares(terms: Sequence[Floats], target: Floats) -> tuple[float, ...]:
    products = _gram([*terms, target])
    weights = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1], rcond=1e-9)[0]
    return tuple(weights.round(7).tolist())


def _gram(arrays: Sequence[Floats]) -> NDArray[np.float64]:
    rows = np.array([array.ravel() for array in arrays], np.float64)
    products: NDArray[np.float64] = np.einsum("ik,jk->ij", rows, rows)  # BLAS's threads would spin on
    return products
