"""A decoder's key/value cache: a row for each sequence, which the graph updates where it lies."""

import math
import mmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FIRST_CAPACITY = 512  # tokens


class KeyValueCache:
    """Its arrays are mapped straight from the system, so only the tokens that were written take memory."""

    def __init__(self, shape: list[int], rows: int, first_capacity: int = FIRST_CAPACITY) -> None:
        self.layers, self._heads, self._size = shape
        self.dtype: np.dtype[Any] = np.dtype(np.float32)  # the graph's, once that is loaded
        self.rows, self._first_capacity = rows, first_capacity
        self.generation = 0  # changes whenever the arrays move
        self.clear()

    @property
    def token_bytes(self) -> int:
        return 2 * self.layers * self._heads * self._size * self.dtype.itemsize

    def clear(self) -> None:
        self.lengths: list[int] = []  # of the rows in use, which are always the first
        self.arrays: list[NDArray[Any]] = []  # keys, then values, of each layer in turn
        self._maps: list[mmap.mmap] = []
        self.capacity = 0

    def reserve(self, tokens: int) -> None:
        """Make room for this many tokens in every row."""
        if tokens <= self.capacity:
            return
        self.generation += 1
        self.capacity = max(self._first_capacity, 2 ** math.ceil(math.log2(tokens)))
        shape = (self.rows, self._heads, self.capacity, self._size)
        old, self.arrays, self._maps = self.arrays, [], []
        for _ in range(2 * self.layers):
            self._maps.append(_private_map(self.dtype.itemsize * math.prod(shape)))
            self.arrays.append(np.frombuffer(self._maps[-1], self.dtype).reshape(shape))
            if old:
                previous = old.pop(0)  # one at a time, so that the cache is never held twice
                for row, length in enumerate(self.lengths):
                    self.arrays[-1][row, :, :length] = previous[row, :, :length]

    def copy_of(self, row: int) -> NDArray[Any]:
        return np.stack([array[row, :, : self.lengths[row]] for array in self.arrays])

    def restore(self, row: int, copy: NDArray[Any]) -> None:
        """Start an empty row from the `copy_of` one that read the same beginning."""
        length = copy.shape[2]
        self.reserve(length)
        for array, saved in zip(self.arrays, copy, strict=True):
            array[row, :, :length] = saved
        self.lengths[row] = length

    def remove(self, row: int) -> None:
        """Free a row. The last row takes its place."""
        last, length = len(self.lengths) - 1, self.lengths.pop()
        for array, memory in zip(self.arrays, self._maps, strict=True):
            if row != last:
                _release(memory, row, array[row].nbytes)
                array[row, :, :length] = array[last, :, :length]
            _release(memory, last, array[last].nbytes)
        if row != last:
            self.lengths[row] = length
        if not self.lengths:
            self.clear()


def _private_map(size: int) -> mmap.mmap:
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    if hasattr(mmap, "MADV_NOHUGEPAGE") and Path("/sys/kernel/mm/transparent_hugepage").exists():
        memory.madvise(mmap.MADV_NOHUGEPAGE)  # a huge page would make the unwritten tokens take memory too
    return memory


def _release(memory: mmap.mmap, row: int, row_bytes: int) -> None:
    if hasattr(mmap, "MADV_DONTNEED") and row_bytes % mmap.PAGESIZE == 0:
        memory.madvise(mmap.MADV_DONTNEED, row * row_bytes, row_bytes)
