"""Reads what `torch.save` wrote, without torch and without running anything that the file names."""

import io
import math
import pickle
import pickletools
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import BadInput
from ...runtime.messages import Message
from .files import check_present

BFLOAT16 = "u2"  # numpy has no such type: it is the upper half of a float32
STORAGES = {
    "FloatStorage": "f4", "HalfStorage": "f2", "BFloat16Storage": BFLOAT16, "DoubleStorage": "f8",
    "LongStorage": "i8", "IntStorage": "i4", "ShortStorage": "i2", "CharStorage": "i1",
    "ByteStorage": "u1", "BoolStorage": "b1",
}  # fmt: skip
LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and extra field that follow it
LEGACY_MAGIC = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
MAX_PICKLE = 100_000_000  # bytes


@dataclass(frozen=True)
class Storage:
    path: Path
    entry: zipfile.ZipInfo
    dtype: np.dtype[Any]

    def read(self, start: int, count: int) -> NDArray[Any]:
        values = np.empty(count, self.dtype)
        if self.entry.compress_type == zipfile.ZIP_STORED:
            with self.path.open("rb") as file:
                file.seek(self.entry.header_offset)
                skipped = sum(LOCAL_HEADER.unpack(file.read(LOCAL_HEADER.size)))
                file.seek(skipped + start * values.itemsize, io.SEEK_CUR)
                size = file.readinto(values.view(np.uint8).data)
        else:  # torch never compresses, but reads an archive that someone has packed again
            with zipfile.ZipFile(self.path) as archive, archive.open(self.entry.filename) as packed:
                packed.seek(start * values.itemsize)
                size = io.BufferedReader(packed).readinto(values.view(np.uint8).data)  # type: ignore[type-var]
        if size != values.nbytes:
            raise BadInput("cut_while_read", path=self.path)
        return values


@dataclass(frozen=True)
class Tensor:
    """Where a tensor's values are. They are read when asked for, and not kept."""

    storage: Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def is_float(self) -> bool:
        return self.storage.dtype.kind == "f" or self.storage.dtype.str.endswith(BFLOAT16)

    @property
    def span(self) -> int:
        """How many of the storage's values lie from its first to its last."""
        steps = ((size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=True))
        return 1 + sum(steps) if math.prod(self.shape) else 0

    def read(self) -> NDArray[Any]:
        """A contiguous array: float32, or int64 for whole numbers."""
        values = self.storage.read(self.offset, self.span)
        if values.dtype.str.endswith(BFLOAT16):
            values = (values.astype(np.uint32) << 16).view(np.float32)
        strides = tuple(stride * values.itemsize for stride in self.strides)
        view = np.ndarray(self.shape, values.dtype, values, strides=strides)
        with np.errstate(over="ignore"):
            return np.asarray(view, np.float32 if self.is_float else np.int64, order="C")


def read_torch_file(path: Path) -> Any:
    """The saved dicts, lists and numbers, with a `Tensor` for each tensor."""
    check_present(path)
    try:
        with zipfile.ZipFile(path) as archive:
            _check_sums(archive)
            return _Unpickler(path, archive).load()
    except zipfile.BadZipFile as error:
        raise BadInput(_diagnose(path, error)) from error
    except (BadInput, PermissionError):
        raise
    except Exception as error:  # a damaged pickle can raise almost anything
        raise BadInput("not_torch_save", path=path, cause=repr(error)) from error


def _check_sums(archive: zipfile.ZipFile) -> None:
    for entry in archive.infolist():
        if not entry.CRC:  # torch can be told to write none
            del entry.CRC
        with archive.open(entry) as file:
            try:
                while file.read(1 << 22):
                    pass
            except (EOFError, zlib.error) as error:
                raise zipfile.BadZipFile(f"Bad data in {entry.filename!r}") from error


def _diagnose(path: Path, error: Exception) -> Message:
    with path.open("rb") as file:
        head = file.read(32)
    if LEGACY_MAGIC in head:
        return Message("torch_legacy", path=path)
    if not head.startswith(b"PK"):
        return Message("not_torch", path=path)
    if "not a zip file" in str(error):
        return Message("torch_truncated", path=path, size=path.stat().st_size)
    return Message("torch_damaged", path=path, cause=error)


class _Dict(dict[Any, Any]):
    """Stands for OrderedDict, on which a state dict sets attributes (`_metadata`) that are of no use here."""

    def __setstate__(self, state: object) -> None:
        pass


def _tensor(storage: Storage, offset: int, shape: Any, strides: Any, *ignored: object) -> Tensor:
    tensor = Tensor(storage, offset, tuple(shape), tuple(strides))
    if not all(isinstance(number, int) and number >= 0 for number in (offset, *shape, *strides)):
        raise ValueError("a tensor has a negative size or stride")
    if tensor.span and (offset + tensor.span) * storage.dtype.itemsize > storage.entry.file_size:
        raise BadInput("tensor_past_end", path=storage.path, filename=storage.entry.filename)
    return tensor


BUILDERS: dict[str, Callable[..., object]] = {
    "collections.OrderedDict": _Dict,
    "torch.Size": tuple,
    "torch._utils._rebuild_tensor": _tensor,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_parameter": lambda tensor, *ignored: tensor,
    "torch._utils._rebuild_parameter_with_state": lambda tensor, *ignored: tensor,
}


class _Unpickler(pickle.Unpickler):
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        pickles = [name for name in archive.namelist() if name.split("/")[1:] == ["data.pkl"]]
        if not pickles or archive.getinfo(pickles[0]).file_size > MAX_PICKLE:
            raise BadInput("other_zip", path=path)
        data = archive.read(pickles[0])
        # pickle allocates as far as any index or length says, so one wrong byte could ask for gigabytes.
        for operation, argument, _ in pickletools.genops(data):
            if operation.name.endswith("PUT") and int(argument or 0) > len(data):
                raise ValueError("a reference is out of range")
        super().__init__(io.BytesIO(data))
        self._path, self._archive, self._top = path, archive, pickles[0].removesuffix("data.pkl")
        order = self._top + "byteorder"
        self._order = ">" if order in archive.namelist() and archive.read(order) == b"big" else "<"

    def find_class(self, module: str, name: str) -> Any:
        if module in ("torch", "torch.cuda") and name in STORAGES:
            return STORAGES[name]
        if builder := BUILDERS.get(f"{module}.{name}"):
            return lambda *arguments: builder(*arguments)  # a new function, for a pickle can set attributes
        raise BadInput("pickle_runs", path=self._path, name=f"{module}.{name}")

    def persistent_load(self, identifier: Any) -> Storage:
        _, code, key, _device, _count = identifier
        if code not in STORAGES.values():
            raise ValueError("an unknown kind of storage")
        return Storage(
            self._path, self._archive.getinfo(f"{self._top}data/{key}"), np.dtype(self._order + code)
        )
