"""A convolution over time as overlap-save FFT tiles, in three matrix products.

A tile of n inputs gives n - taps + 1 outputs for 3n/2 - 1 channel-mixing products, where the direct way needs
`taps` of them for each output. The kernel grows three to five times, so it is expanded at each run.
"""

import numpy as np
from numpy.typing import NDArray

from ...runtime.inference.tiles import ROUGH_TILES
from ...runtime.inference.tiles import transforms as toom_cook
from .graph import MICROSOFT, Value

TILES = {3: 8, 5: 8, 7: 24, 11: 32}  # the quickest size, by taps
LARGEST_REAL = 8  # Toom-Cook needs a third fewer products, and up to this size is as exact


def convolve(
    x: Value,
    kernel: Value,
    shape: tuple[int, int, int],
    dilation: int,
    causal: bool = False,
    *,
    rough: bool = False,
) -> Value:
    """`x` (time, inputs) by `kernel`, of `shape` (taps, inputs, outputs), zero-padded to keep the length.

    `rough` tiles are quicker, and about as exact as a kernel in float16.
    """
    taps, inputs, outputs = shape
    tile = (ROUGH_TILES if rough else TILES)[taps]
    analyse, analyse_kernel, synthesise = (toom_cook if rough or tile <= LARGEST_REAL else transforms)(
        tile, taps
    )
    hop, products = synthesise.shape
    length = x.size()
    tiles = (length + (hop * dilation - 1)) / (hop * dilation)
    reach = taps // 2 * dilation
    left, right = (2 * reach, 0) if causal else (reach, reach)
    padded = x.op("Pad", x.graph.integers(left, 0, tiles * (hop * dilation) - length + right, 0))
    # Each stretch of time has `dilation` interleaved tiles, within which the taps fall on neighbours.
    moments = np.arange(dilation)[:, None] + np.arange(tile) * dilation
    starts = tiles.count_up().reshape(-1, 1, 1) * (hop * dilation)
    spectra = analyse @ padded.take((starts + moments).reshape(-1, tile))
    unfoldable = (length * 0).cast(np.float32) + analyse_kernel  # or a session would keep every expansion
    expanded = (unfoldable @ kernel.reshape(taps, -1)).reshape(products, inputs, outputs)
    # transBatch swaps the first two axes without a copy: tiles for products, and back.
    mixed = spectra.op("FusedMatMul", expanded, transBatchA=1, domain=MICROSOFT)
    y = x.graph.op("FusedMatMul", synthesise[None], mixed, transBatchB=1, domain=MICROSOFT)
    if dilation > 1:
        y = y.reshape(-1, dilation, hop, outputs).transpose(0, 2, 1, 3)
    return y.reshape(-1, outputs).cut(0, length)


def transforms(tile: int, taps: int) -> tuple[NDArray[np.float64], ...]:
    """Real matrices A, K and S such that `S @ ((A @ x) * (K @ w))` correlates a tile x with w.

    Each complex product (a + ib)(c + id) is made from three real ones: c(a + b), a(d - c) and b(c + d).
    """
    signal, kernel, result = [], [], []
    for frequency in range(tile // 2 + 1):
        angles = 2 * np.pi * frequency * np.arange(tile) / tile
        cos, sin = np.cos(angles), np.sin(angles)
        if frequency in (0, tile // 2):
            signal.append(cos)
            kernel.append(cos)
            result.append(cos)
        else:
            signal += [cos - sin, cos, -sin]
            kernel += [cos, sin - cos, cos + sin]
            result += [2 * (cos - sin), -2 * sin, -2 * cos]
    return np.array(signal), np.array(kernel)[:, :taps], np.array(result).T[: tile - taps + 1] / tile
