"""Reading a .safetensors file a tensor at a time. The official library's numpy reader lacks bfloat16."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import BadInput
from .files import check_present

Shape = tuple[int, ...]

FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
LENGTH_BYTES = 8
LONGEST_HEADER = 100_000_000  # the format's own limit


class Tensor(NamedTuple):
    path: Path
    name: str
    kind: str
    shape: Shape
    offset: int

    @property
    def is_float(self) -> bool:
        return self.kind in FLOATS

    def read(self) -> NDArray[np.float32]:
        return self.values(0, math.prod(self.shape)).reshape(self.shape)

    def values(self, first: int, count: int) -> NDArray[np.float32]:
        if not self.is_float:
            raise BadInput("not_floats", path=self.path, name=self.name, kind=self.kind)
        dtype = np.dtype(FLOATS[self.kind])
        values = np.fromfile(self.path, dtype, count, offset=self.offset + first * dtype.itemsize)
        if self.kind == "BF16":  # the upper half of a float32
            values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return np.asarray(values, np.float32)


class Safetensors(Mapping[str, NDArray[np.float32]]):
    """Each tensor is read as float32 when asked for, and not kept."""

    def __init__(self, path: Path) -> None:
        check_present(path)
        self.path = path
        try:
            self.stored = _read_header(path)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise BadInput("not_whole", path=path, kind="safetensors") from error
        self.shapes = {name: tensor.shape for name, tensor in self.stored.items()}

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.stored[name].read()

    def rows(self, name: str, start: int, stop: int) -> NDArray[np.float32]:
        """`self[name][start:stop]`, of a tensor too large to hold."""
        length, *rest = self.shapes[name]
        size = math.prod(rest)
        return self.stored[name].values(start * size, (min(stop, length) - start) * size).reshape(-1, *rest)

    def __contains__(self, name: object) -> bool:
        return name in self.shapes

    def __iter__(self) -> Iterator[str]:
        return iter(self.shapes)

    def __len__(self) -> int:
        return len(self.shapes)


def _read_header(path: Path) -> dict[str, Tensor]:
    with path.open("rb") as file:
        length = int.from_bytes(file.read(LENGTH_BYTES), "little")
        if length > LONGEST_HEADER:
            raise ValueError("no header")
        header = json.loads(file.read(length))
    header.pop("__metadata__", None)
    data, size, stored = LENGTH_BYTES + length, path.stat().st_size, {}
    for name, about in header.items():
        kind, shape, (start, end) = str(about["dtype"]), tuple(about["shape"]), about["data_offsets"]
        if not all(isinstance(n, int) and n >= 0 for n in (*shape, start, end)) or data + end > size:
            raise ValueError("a tensor lies outside the file")
        if kind in FLOATS and end - start != math.prod(shape) * np.dtype(FLOATS[kind]).itemsize:
            raise ValueError("a tensor's size is not its shape's")
        stored[name] = Tensor(path, name, kind, shape, data + start)
    return stored
