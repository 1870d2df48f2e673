"""A file of weights, checked whole against the names and shapes that its configuration calls for."""

import math
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import BadInput
from .torch_file import Tensor, read_torch_file

Shape = tuple[int, ...]
Rows = Iterator[tuple[str, Shape]]

COUNTERS = ("epoch", "step")
WRAPPERS = ("module.", "generator.")  # of distributed training, and of training beside a discriminator
WEIGHT_NORM = {
    ".parametrizations.weight.original0": ".weight_g",
    ".parametrizations.weight.original1": ".weight_v",
}


class Stored(Protocol):
    """A tensor in a file of any format."""

    @property
    def shape(self) -> Shape: ...

    @property
    def is_float(self) -> bool: ...

    def read(self) -> NDArray[Any]: ...


def layer(name: str, *shape: int) -> Rows:
    """A linear layer, convolution or norm, with its bias."""
    yield f"{name}.weight", shape
    yield f"{name}.bias", shape[:1]


def transposed(name: str, inputs: int, outputs: int, kernel: int) -> Rows:
    yield f"{name}.weight", (inputs, outputs, kernel)
    yield f"{name}.bias", (outputs,)


class CheckedTensors(Mapping[str, NDArray[np.float32]]):
    """One file's tensors, with weight norm folded. Each is read when asked for, and not kept."""

    def __init__(self, path: Path, stored: Mapping[str, Stored], expected: Rows, config: str) -> None:
        """`config` names the file that calls for the `expected` tensors."""
        self.path, self._config = path, config
        self.shapes = dict(expected)
        self.size = sum(math.prod(shape) for shape in self.shapes.values())  # in values
        self._tensors = stored
        self._check_layout()
        for name, values in self.items():
            if not np.isfinite(values).all():
                raise BadInput("not_finite", path=path, name=name)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self.shapes:
            raise KeyError(name)
        if name in self._tensors:
            return self._tensors[name].read()
        gain, direction = (self._tensors[name + part].read() for part in ("_g", "_v"))
        squares = np.square(direction, dtype=np.float64).sum(tuple(range(1, direction.ndim)), keepdims=True)
        with np.errstate(all="ignore"):  # a direction of zeros gives NaN, which is reported
            return np.asarray(direction * (gain / np.sqrt(squares)), np.float32)

    def __contains__(self, name: object) -> bool:
        return name in self.shapes

    def __iter__(self) -> Iterator[str]:
        return iter(self.shapes)

    def __len__(self) -> int:
        return len(self.shapes)

    def _check_layout(self) -> None:
        stored: dict[str, Shape] = {}
        for name, shape in self.shapes.items():
            if name not in self._tensors and {name + "_g", name + "_v"} & self._tensors.keys():
                stored |= {name + "_g": shape[:1] + (1,) * (len(shape) - 1), name + "_v": shape}
            else:
                stored[name] = shape
        faults = []
        if missing := [name for name in stored if name not in self._tensors]:
            faults.append(f"missing {_some(missing)}")
        if extra := [name for name in self._tensors if name not in stored]:
            faults.append(f"unexpected {_some(extra)}")
        if faults:
            raise BadInput("tensors_mismatch", path=self.path, config=self._config, faults="; ".join(faults))
        for name, shape in stored.items():
            tensor = self._tensors[name]
            if tensor.shape != shape:
                raise BadInput(
                    "shape_mismatch",
                    path=self.path,
                    name=name,
                    shape=tensor.shape,
                    config=self._config,
                    wanted=shape,
                )
            if not tensor.is_float:
                raise BadInput("not_floats", path=self.path, name=name, kind="integers")


def read_state(path: Path) -> dict[str, Tensor]:
    """The file's tensors under the published names, whichever way training saved them."""
    saved: Any = read_torch_file(path)
    if not isinstance(saved, dict):
        raise BadInput("no_state_dict", path=path)
    for key in ("state_dict", "model", "module"):
        if isinstance(saved.get(key), dict):
            saved = saved[key]
    tensors = {}
    for key, value in saved.items():
        name = str(key)
        for wrapper in WRAPPERS:
            name = name.removeprefix(wrapper)
        for newer, older in WEIGHT_NORM.items():
            name = name.replace(newer, older)
        if isinstance(value, Tensor) and name not in COUNTERS and not name.startswith("discriminator."):
            if name in tensors:
                raise BadInput("tensor_twice", path=path, name=name)
            tensors[name] = value
    return tensors


def _some(names: Collection[str]) -> str:
    first = ", ".join(f"{name!r:.120}" for name in list(names)[:3])
    return (
        f"tensor {first}"
        if len(names) == 1
        else f"tensors {first}" + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    )
