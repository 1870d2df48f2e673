"""A convolution over time as overlap-save FFT tiles, in three matrix products.

A tile of n inputs gives n - taps + 1 outputs for 3n/2 - 1 channel-mixing products, where the direct way needs
`taps` of them for each output.
"""

import numpy as np
from numpy.typing import NDArray

from .graph import Value


def convolve(x: Value, kernel: Value, shape: tuple[int, int, int], dilation: int, tile: int) -> Value:
    """`x` (time, inputs) by `kernel`, of `shape` (taps, inputs, outputs), zero-padded to keep the length."""
    taps, inputs, outputs = shape
    analyse, analyse_kernel, synthesise = transforms(tile, taps)
    hop, products = synthesise.shape
    length = x.size()
    tiles = (length + (hop * dilation - 1)) / (hop * dilation)
    reach = taps // 2 * dilation
    padded = x.op("Pad", x.graph.integers(reach, 0, tiles * (hop * dilation) - length + reach, 0))
    # With `dilation` moments side by side in a row, the taps fall on neighbouring rows.
    rows = padded.reshape(-1, dilation * inputs).take(tiles.count_up() * hop + np.arange(tile)[:, None])
    spectra = (analyse @ rows.reshape(tile, -1)).reshape(products, -1, inputs)
    mixed = spectra @ (analyse_kernel @ kernel.reshape(taps, -1)).reshape(products, inputs, outputs)
    y = (synthesise @ mixed.reshape(products, -1)).reshape(hop, -1, dilation * outputs)
    return y.transpose(1, 0, 2).reshape(-1, outputs).cut(0, length)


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
