"""Speed for models that give each phoneme a whole number of frames.

Such a model slurs when pushed far, and cannot go below a frame a phoneme. So it takes the speed as far as
it does well, and the audio is stretched for the rest, at the same pitch.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .chunk import Samples

SLOWEST_NATIVE, FASTEST_NATIVE = 0.7, 1.2
CLOSE_ENOUGH = 0.02  # of the speed
HOP_SECONDS = 0.012
SEARCH_SECONDS = 0.008  # each way, which spans a period of the lowest voice


def native_speed(speed: float) -> float:
    """What to ask of the model."""
    return min(max(speed, SLOWEST_NATIVE), FASTEST_NATIVE)


def paced(outputs: list[NDArray[Any]], rounding: Callable[[Any], Any], speed: float, rate: int) -> Samples:
    """Audio at `speed` from a graph run at `native_speed`. A second output holds its unrounded durations."""
    samples, reached = outputs[0].reshape(-1), native_speed(speed)
    if len(outputs) > 1:
        usual, actual = (np.maximum(rounding(outputs[1] * scale), 1).sum() for scale in (reached, 1))
        reached = float(usual / actual)
    return samples if abs(speed / reached - 1) < CLOSE_ENOUGH else stretch(samples, speed / reached, rate)


def stretch(samples: Samples, speed: float, rate: int) -> Samples:
    """Waveform-similarity overlap-add: each grain is taken from where it best continues the last."""
    hop, search = round(HOP_SECONDS * rate), round(SEARCH_SECONDS * rate)
    length, size = round(len(samples) / speed), 2 * hop
    grains = length // hop + 2
    padded = np.pad(samples, (hop + search, round(2 * hop * speed) + 2 * size + 2 * search))
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    result = np.zeros((grains + 1) * hop, np.float32)
    start = search
    for grain in range(grains):
        if grain:
            earliest = round(grain * hop * speed)
            candidates = padded[earliest : earliest + size + 2 * search]
            sequel = padded[start + hop : start + hop + size]
            start = earliest + int(np.correlate(candidates, sequel).argmax())
        result[grain * hop : grain * hop + size] += window * padded[start : start + size]
    return result[hop : hop + length]
