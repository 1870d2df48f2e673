"""A CosyVoice-300M checkpoint folder, checked whole and then read a tensor at a time."""

import math
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import BadInput
from ...runtime.voices.voice import Arrays
from ..checkpoints.files import check_folder, check_present
from ..checkpoints.torch_file import Tensor, read_torch_file
from ..install.progress import Progress, silent
from . import layout
from .config import CONFIG, read_config
from .speakers import read_speakers

WEIGHTS = ("llm.pt", "flow.pt", "hift.pt")
SPEAKERS = "spk2info.pt"
COUNTERS = ("epoch", "step")
WRAPPERS = ("module.", "generator.")  # of distributed training, and of training beside a discriminator
WEIGHT_NORM = {
    ".parametrizations.weight.original0": ".weight_g",
    ".parametrizations.weight.original1": ".weight_v",
}


class Weights(Mapping[str, NDArray[np.float32]]):
    """One file's tensors, with weight norm folded. Each is read when asked for, and not kept."""

    def __init__(self, path: Path, expected: layout.Rows) -> None:
        self.path = path
        self.shapes = dict(expected)
        self.size = sum(math.prod(shape) for shape in self.shapes.values())  # in values
        self._tensors = _read_state(path)
        self._check_layout()
        for name, values in self.items():
            if not np.isfinite(values).all():
                raise BadInput(f"{path}: the tensor {name} holds NaN or infinite values.")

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
        stored: dict[str, layout.Shape] = {}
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
            raise BadInput(f"{self.path} does not match {CONFIG}: {'; '.join(faults)}.")
        for name, shape in stored.items():
            tensor = self._tensors[name]
            if tensor.shape != shape:
                raise BadInput(
                    f"{self.path}: {name} has shape {tensor.shape}, but {CONFIG} calls for {shape}."
                )
            if not tensor.is_float:
                raise BadInput(f"{self.path}: the tensor {name} holds integers, not floating-point weights.")


class Checkpoint:
    def __init__(self, folder: Path, progress: Progress = silent) -> None:
        check_folder(folder)
        self.folder = folder
        self.config = config = read_config(folder)
        for name in WEIGHTS:
            check_present(folder / name)
        self.speakers: dict[str, Arrays] = {}
        if (folder / SPEAKERS).exists() or (folder / SPEAKERS).is_symlink():
            sizes = config.speaker_size, config.mel_bins, config.speech_tokens
            self.speakers = read_speakers(folder / SPEAKERS, *sizes)
        progress("Checking the tensors", 0, 0)
        self.hift = Weights(folder / "hift.pt", layout.hift(config))
        self.flow = Weights(folder / "flow.pt", layout.flow(config))
        self.llm = Weights(folder / "llm.pt", layout.llm(config))


def _read_state(path: Path) -> dict[str, Tensor]:
    """The file's tensors under the published names, whichever way training saved them."""
    saved: Any = read_torch_file(path)
    if not isinstance(saved, dict):
        raise BadInput(f"{path} does not hold a state dict.")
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
                raise BadInput(f"{path} holds the tensor {name!r:.120} twice, under different names.")
            tensors[name] = value
    return tensors


def _some(names: Collection[str]) -> str:
    first = ", ".join(f"{name!r:.120}" for name in list(names)[:3])
    return (
        f"tensor {first}"
        if len(names) == 1
        else f"tensors {first}" + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    )
