"""A logistic model that chooses among a word's readings by its neighbours. tools/fit_readings.py fits it."""

import functools
from collections.abc import Mapping
from pathlib import Path

DATA = Path(__file__).with_name("data")
# What speaks for one reading: for each row of the table that applies to it, the features and their values.
Evidence = dict[str, Mapping[str, float]]


class ContextModel:
    """Each line of its table is a row's name, then each feature and its weight, with tabs between."""

    def __init__(self, name: str) -> None:
        lines = (DATA / f"{name}.tsv").read_text("utf-8").splitlines()
        self._lines = dict(line.split("\t", 1) for line in lines if not line.startswith("#"))
        self.row = functools.cache(self._row)

    def choose(self, readings: Mapping[str, Evidence]) -> str:
        """Of equals, the first."""
        return max(readings, key=lambda reading: self._score(readings[reading]))

    def _score(self, evidence: Evidence) -> float:
        rows = ((self.row(name), features) for name, features in evidence.items())
        return sum(
            row.get(feature, 0) * value for row, features in rows for feature, value in features.items()
        )

    def _row(self, name: str) -> dict[str, float]:
        cells = self._lines.get(name, "").split("\t")
        return dict(zip(cells[::2], map(float, cells[1::2]), strict=False))


@functools.cache
def model(name: str) -> ContextModel:
    return ContextModel(name)


def rows(name: str) -> list[list[str]]:
    """A table that was written rather than fitted."""
    lines = (DATA / f"{name}.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
