"""Speed for models that give each phoneme a whole number of frames.

Such a model slurs when pushed far, and cannot go below a frame a phoneme. So it takes the speed as far as
it does well, and the audio is stretched for the rest, at the same pitch.
"""

from collections.abc import Callable, Iterable, Iterator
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


def speed_left(durations: NDArray[Any] | None, rounding: Callable[[Any], Any], speed: float) -> float:
    """What remains of `speed` after a graph ran at `native_speed`, and gave these unrounded durations."""
    reached = native_speed(speed)
    if durations is not None:
        usual, actual = (np.maximum(rounding(durations * scale), 1).sum() for scale in (reached, 1))
        reached = float(usual / actual)
    return 1.0 if abs(speed / reached - 1) < CLOSE_ENOUGH else speed / reached


def stretch(samples: Samples, speed: float, rate: int) -> Samples:
    return np.concatenate(list(stretched([samples], len(samples), speed, rate)))


def stretched(pieces: Iterable[Samples], given: int, speed: float, rate: int) -> Iterator[Samples]:
    """Waveform-similarity overlap-add: each grain is taken from where it best continues the last.

    `pieces` have `given` samples in all. For each, it yields what no later one can change.
    """
    if speed == 1:
        yield from pieces
        return
    hop, search = round(HOP_SECONDS * rate), round(SEARCH_SECONDS * rate)
    length, size = round(given / speed), 2 * hop
    grains, lead = length // hop + 2, hop + search
    padded = np.zeros(lead + given + round(2 * hop * speed) + 2 * size + 2 * search, np.float32)
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    result = np.zeros((grains + 1) * hop, np.float32)
    start, filled, grain, sent = search, lead, 0, hop
    for piece in pieces:
        padded[filled : filled + len(piece)] = piece
        filled += len(piece)
        while grain < grains:
            earliest = round(grain * hop * speed)
            if max(earliest + 2 * search, start + hop) + size > filled < lead + given:
                break
            if grain:
                candidates = padded[earliest : earliest + size + 2 * search]
                sequel = padded[start + hop : start + hop + size]
                start = earliest + int(np.correlate(candidates, sequel).argmax())
            result[grain * hop : grain * hop + size] += window * padded[start : start + size]
            grain += 1
        settled = max(sent, min(grain * hop, hop + length))
        yield result[sent:settled]
        sent = settled
