"""Running a decoder graph, for several sequences at once, on a cache that it updates in place."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kv_cache import KeyValueCache
from .sessions import Sessions

Floats = NDArray[np.float32]

PREFILL_POSITIONS = 256  # read at once; more would only take memory


class Decoder:
    """The graph `name`. Its `outputs`, given with their widths, have a row for each sequence."""

    def __init__(
        self, sessions: Sessions, name: str, cache: KeyValueCache, outputs: Mapping[str, int]
    ) -> None:
        self.cache = cache
        self._sessions, self._name = sessions, name
        self._results = {key: np.empty((cache.rows, width), np.float32) for key, width in outputs.items()}
        # A graph reads each sequence's `last` position and the longest one's `total`, or else their `past`.
        self._last, self._total = np.zeros(cache.rows, np.int32), np.zeros(1, np.int32)
        self._past = np.zeros(cache.rows, np.int64)
        self.unload()

    def unload(self) -> None:
        """Let go of the session."""
        self._session: Any = None
        self._binding: Any = None
        self._bound: object = None
        self._fixed: Mapping[str, NDArray[Any]] = {}

    def fix(self, inputs: Mapping[str, NDArray[Any]]) -> None:
        """Contiguous inputs that the family added to the graph, for every run from now on."""
        self._fixed, self._bound = inputs, None

    def prefill(self, inputs: Floats, row: int) -> list[Floats]:
        """Read `inputs` (new, width) after what a row holds. The outputs have no batch axis."""
        for start in range(0, len(inputs), PREFILL_POSITIONS):
            results = self.run(inputs[None, start : start + PREFILL_POSITIONS], row)
        return [result[0] for result in results]

    def run(self, inputs: Floats, first_row: int = 0, **others: NDArray[Any]) -> list[Floats]:
        """Read `inputs` (batch, new, width) after the cache's rows from `first_row` on, and lengthen them.

        Several sequences can read several positions each only while their rows are empty.
        `others` are inputs that the family added to the graph.
        """
        cache, (batch, new, _) = self.cache, inputs.shape
        rows = slice(first_row, first_row + batch)
        lengths = [length + new for length in cache.lengths[rows]]
        self._total[0] = total = max(lengths)
        self._last[:batch] = [length - 1 for length in lengths]
        self._past[:batch] = cache.lengths[rows]
        if self._session is None:
            self._load()
        cache.reserve(total)
        if self._bound != (place := (rows, cache.generation)):  # binding is slow, and little moves
            self._bind(rows, batch)
            self._bound = place
        others["inputs"] = np.ascontiguousarray(inputs, np.float32)
        for key, array in others.items():
            self._binding.bind_cpu_input(key, array)
        self._session.run_with_iobinding(self._binding)
        cache.lengths[rows] = lengths
        return [result[:batch].copy() for result in self._results.values()]

    def _load(self) -> None:
        self._session = self._sessions[self._name]
        self._declared = {each.name: each.type for each in self._session.get_inputs()}
        self.cache.dtype = np.dtype(np.int8 if self._declared["keys0"] == "tensor(int8)" else np.float32)

    def _bind(self, rows: slice, batch: int) -> None:
        binding = self._binding = self._session.io_binding()
        places: dict[str, NDArray[Any]] = {
            "last": self._last[:batch],
            "total": self._total,
            "past": self._past[:batch],
        }
        inputs = {**self._fixed, **{key: place for key, place in places.items() if key in self._declared}}
        outputs = {key: result[:batch] for key, result in self._results.items()}
        for number, array in enumerate(self.cache.arrays):
            key = f"{'values' if number % 2 else 'keys'}{number // 2}"
            inputs[key] = outputs[f"new_{key}"] = array[rows]
        for bind, arrays in ((binding.bind_input, inputs), (binding.bind_output, outputs)):
            for key, each in arrays.items():
                bind(key, "cpu", 0, each.dtype.type, each.shape, each.ctypes.data)
