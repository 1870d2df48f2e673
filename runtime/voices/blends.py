"""Weighted means of voices' arrays, for families to blend with."""

from collections.abc import Sequence

import numpy as np

from ..errors import BadInput
from ..speech import Samples


def blend_values(arrays: Sequence[Samples], shares: Samples) -> Samples:
    if len({array.shape for array in arrays}) > 1:
        raise BadInput("mix_mismatch", field="voices")
    return np.asarray(np.average(arrays, axis=0, weights=shares), np.float32)


def blend_directions(vectors: Sequence[Samples], shares: Samples) -> Samples:
    """For a model that hears only a vector's direction, where a longer one must not count for more."""
    blend = blend_values([vector / np.linalg.norm(vector) for vector in vectors], shares)
    if not (length := np.linalg.norm(blend)) > 1e-3:
        raise BadInput("mix_cancels", field="voices")
    return np.asarray(blend / length, np.float32)
