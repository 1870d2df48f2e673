"""Loudness as ITU-R BS.1770 measures it."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..speech import Samples

# The standard's K-weighting: a shelf and a high-pass, as numerator and denominator at its own rate.
FILTER_RATE = 48_000
FILTERS = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1, -1.69065929318241, 0.73248077421585)),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)
OFFSET = -0.691  # dB
HOP_SECONDS, HOPS_IN_BLOCK = 0.1, 4
SILENCE = -70.0  # LUFS
PAUSE = 0.1  # of the mean power


def loudness(samples: Samples, rate: int) -> float:
    """In LUFS, with the pauses left out. Silence is minus infinity."""
    return gated(power(samples, rate), rate)


def power(samples: Samples, rate: int) -> Samples:
    """Each sample's, as the ear weighs it."""
    hop = round(HOP_SECONDS * rate)
    length = hop * max(HOPS_IN_BLOCK, math.ceil(len(samples) / hop))
    spectrum = np.fft.rfft(samples, length)
    z = np.exp(2j * np.pi * np.minimum(np.fft.rfftfreq(length, 1 / rate) / FILTER_RATE, 0.5))
    for numerator, denominator in FILTERS:
        spectrum = spectrum * np.polyval(numerator, z) / np.polyval(denominator, z)
    return np.square(np.fft.irfft(spectrum, length)[: len(samples)], dtype=np.float32)


def gated(powers: Samples, rate: int) -> float:
    hop = round(HOP_SECONDS * rate)
    length = hop * max(HOPS_IN_BLOCK, math.ceil(len(powers) / hop))
    hops = np.pad(powers, (0, length - len(powers))).reshape(-1, hop).mean(axis=1, dtype=np.float64)
    blocks = sliding_window_view(hops, HOPS_IN_BLOCK).mean(axis=1)
    blocks = blocks[blocks > 10 ** ((SILENCE - OFFSET) / 10)]
    if not len(blocks):
        return -math.inf
    return OFFSET + 10 * math.log10(blocks[blocks > PAUSE * blocks.mean()].mean())
