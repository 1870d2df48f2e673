"""Embedding tables that stay on disk: only the rows that are looked up take memory."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model import damaged


class Table:
    def __init__(self, path: Path) -> None:
        try:
            rows = np.asarray(np.load(path, mmap_mode="r"))
        except (OSError, ValueError, EOFError) as error:
            raise damaged(path.parent, f"{path.name} does not load ({error})") from error
        self._values, self._scales = rows["values"], rows["scale"][:, None]

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, ids: ArrayLike) -> NDArray[np.float32]:
        """A row for each of `ids`, which may have any shape."""
        places = np.asarray(ids, np.intp)
        rows: NDArray[np.float32] = self._values[places] * self._scales[places]
        return rows
