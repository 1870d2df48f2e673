"""A convolution over time by Toom-Cook tiles, in three matrix products.

A tile of n inputs gives n - taps + 1 outputs for n channel-mixing products, where the direct way needs
`taps` of them for each output. The kernel grows to n taps, so it is expanded for each use.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ROUGH_TILES = {3: 10, 5: 12, 7: 14, 11: 18}  # by taps; the last is right to 73 dB


class Transforms(NamedTuple):
    """Real matrices such that `synthesise @ ((analyse @ x) * (expand @ w))` correlates a tile x with w."""

    analyse: NDArray[np.float32]
    expand: NDArray[np.float32]
    synthesise: NDArray[np.float32]


@functools.cache
def transforms(tile: int, taps: int) -> Transforms:
    """Polynomials are evaluated at points spread evenly round the projective line.

    In float32, a tile of 8 is right to 119 dB, and each further input costs about 5.
    """
    angles = np.pi * np.arange(tile)[:, None] / tile

    def evaluating(terms: int) -> NDArray[np.float64]:
        powers = np.arange(terms)
        return np.asarray(np.sin(angles) ** powers * np.cos(angles) ** powers[::-1])

    matrices = np.linalg.inv(evaluating(tile)).T, evaluating(taps), evaluating(tile - taps + 1).T
    return Transforms(*(np.ascontiguousarray(each, np.float32) for each in matrices))
