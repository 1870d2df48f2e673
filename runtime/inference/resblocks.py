"""A vocoder's residual blocks, whose layers are an adaptive norm, a snake and a convolution.

A layer goes by windows that stay in the cache, a core each. numpy has the steps between the matrix products:
its sine is several times as quick as onnxruntime's, which also runs on one core alone.
"""

import math
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .decoder import Floats
from .sessions import Sessions
from .tiles import ROUGH_TILES, transforms

TILES_GRAPH, PRODUCT_GRAPH = "tiles", "product"
WINDOW = 2500  # moments, at most
EPSILON = 1e-5


class Layer(NamedTuple):
    """The snake's alpha is in `gain` and `shift`, and out again in `kernel`. Norms undo any bias."""

    kernel: Floats  # (taps, channels, channels)
    dilation: int
    gain: Floats
    shift: Floats


def resblock(sessions: Sessions, layers: Sequence[Layer], x: Floats) -> Generator[None, None, None]:
    """Changes `x` (moments, channels) in place, and yields after each pair of layers."""
    inner, sums = np.empty_like(x), _sums(x)
    for first, second in zip(layers[::2], layers[1::2], strict=True):
        sums = _layer(sessions, first, x, sums, inner, residual=False)
        sums = _layer(sessions, second, inner, sums, x, residual=True)
        yield


def _layer(
    sessions: Sessions, layer: Layer, x: Floats, sums: Floats, out: Floats, *, residual: bool
) -> Floats:
    """Takes the `_sums` of `x`, and gives those of `out`."""
    (taps, channels, _), dilation = layer.kernel.shape, layer.dilation
    analyse, expand, synthesise = transforms(ROUGH_TILES[taps], taps)
    (kernel,) = sessions.run(PRODUCT_GRAPH, a=expand, b=layer.kernel.reshape(taps, -1))
    mean, square = sums.astype(np.float64) / len(x)
    gain = layer.gain / np.sqrt(np.maximum(square - mean**2, 0) + EPSILON)
    gain, shift = gain.astype(np.float32), (layer.shift - mean * gain).astype(np.float32)
    stride, reach = len(synthesise) * dilation, taps // 2 * dilation
    windows = 2 * math.ceil(len(x) / WINDOW / 2)
    size = stride * math.ceil(len(x) / windows / stride)

    def window(start: int) -> Floats:
        target = out[start : start + size]
        count, before = math.ceil(len(target) / stride), min(start, reach)
        z = np.empty((count * stride + 2 * reach, channels), np.float32)
        given, first = x[start - before : start + count * stride + reach], reach - before
        z[:first] = z[first + len(given) :] = 0
        inside = np.multiply(given, gain, out=z[first : first + len(given)])
        inside += shift
        sine = np.sin(z)
        z += np.square(sine, out=sine)
        # Each stride of time has `dilation` interleaved tiles, within which the taps fall on neighbours.
        row, item = z.strides
        tiles = as_strided(
            z, (analyse.shape[1], count, dilation * channels), (dilation * row, stride * row, item)
        )
        (y,) = sessions.run(
            TILES_GRAPH,
            analyse=analyse,
            tiles=np.ascontiguousarray(tiles).reshape(len(tiles), -1),
            kernel=kernel.reshape(-1, channels, channels),
            synthesise=synthesise,
        )
        y = y.reshape(len(y), count, -1).transpose(1, 0, 2).reshape(-1, channels)[: len(target)]
        if residual:
            target += y
        else:
            target[:] = y
        return _sums(target)

    return np.asarray(np.sum(sessions.spread(window, range(0, len(x), size)), axis=0))


def _sums(x: Floats) -> Floats:
    """Of each channel's values, and of their squares."""
    return np.stack([np.einsum("tc->c", x), np.einsum("tc,tc->c", x, x)])
