"""What the codec's two transformers share. Heads are (heads, positions, size)."""

import numpy as np

from ..graphs.decoder import DecoderShape, fused
from ..graphs.graph import Value, join
from ..graphs.layers import Weights
from ..graphs.matmul import Floats

BARRED = -1e30  # added to the score of a position that is out of sight


def heads(x: Value, w: Weights, positions: Value, shape: DecoderShape) -> tuple[Value, Value, Value]:
    """Queries, scaled and rotated; keys, rotated; and values."""
    frequencies = shape.rotary_base ** -np.linspace(0, 1, shape.head_size // 2, endpoint=False)
    angles = positions.reshape(-1, 1) * frequencies
    cos, sin = angles.op("Cos"), angles.op("Sin")

    def rotated(x: Value) -> Value:
        a, b = x.split(2)
        return join(a * cos - b * sin, b * cos + a * sin)

    packed = fused(x, w / "q_proj", w / "k_proj", w / "v_proj")
    queries, keys, values = packed.reshape(0, -1, shape.head_size).transpose(1, 0, 2).split(3, axis=0)
    return rotated(queries) * shape.head_size**-0.5, rotated(keys), values


def codebook(w: Weights, sums: str) -> Floats:
    return np.asarray(w[sums] / np.maximum(w["cluster_usage"], 1e-5)[:, None], np.float32)
