"""Writing the embedding tables that the runtime's `Table` maps."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from .matmul import TINY, Floats


def write_table(path: Path, blocks: Iterable[Floats], shape: tuple[int, ...], stored: str) -> None:
    """`blocks` of rows, `shape` in all, as "float32", "float16" or "int8". Each row has a scale."""
    row = np.dtype([("scale", np.float32), ("values", stored, shape[1:])])
    with path.open("wb") as file:
        header = {"descr": npy.dtype_to_descr(row), "fortran_order": False, "shape": shape[:1]}
        npy.write_array_header_1_0(file, header)
        for block in blocks:
            rows = np.ones(len(block), row)
            if stored != "float32":
                rows["scale"] = np.abs(block).max(axis=1) / 127 + TINY
            values = block / rows["scale"][:, None]
            rows["values"] = np.rint(values) if stored == "int8" else values
            file.write(rows.tobytes())
