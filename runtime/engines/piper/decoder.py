"""Piper's decoder. It is all convolutions, so windows with some context give the samples of the whole."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from ...inference.decoder import Floats
from ...inference.sessions import Sessions
from ...speech import Samples
from ..loudness import power

GRAPH = "decoder"
OPENING = (24, 48)  # frames at which the first windows end
WINDOW = 160  # frames, at most


class Take(NamedTuple):
    """Audio that may be still to come."""

    pieces: Iterator[Samples]
    powers: Samples  # of each of its samples, measured or foreseen


@dataclass(frozen=True)
class WindowedDecoder:
    sessions: Sessions
    rate: int
    hop: int  # samples a frame
    reach: int  # frames each way that bear on a frame
    amplitude: Sequence[float] = ()  # weights of a frame's `features`; none if they foresee it too badly

    def take(self, frames: Floats) -> Take:
        """`frames` is (1, channels, time). The opening is made at once, and the rest as it is read."""
        length = frames.shape[-1]
        opening = [edge for edge in OPENING if edge < length] if self.amplitude else []
        start = opening[-1] if opening else 0
        count = 2 * math.ceil((length - start) / WINDOW / 2)
        edges = sorted({0, *opening, *np.linspace(start, length, count + 1).astype(int).tolist()})
        windows, cores = list(pairwise(edges)), self.sessions.threads
        at_once = len(OPENING) if self.amplitude else len(windows)
        first = self._decode(frames, windows[:at_once])
        rest = (self._decode(frames, windows[at : at + cores]) for at in range(at_once, len(windows), cores))
        return Take(
            chain([first], rest),
            np.concatenate([power(first, self.rate), self.foresee(frames[..., len(first) // self.hop :])]),
        )

    def foresee(self, frames: Floats) -> Samples:
        """Each sample's power."""
        if not frames.size:
            return np.empty(0, np.float32)
        amplitudes = np.einsum("ft,f->t", features(frames), np.array(self.amplitude, np.float32))
        return np.repeat(np.square(amplitudes.clip(0)), self.hop)

    def _decode(self, frames: Floats, windows: Sequence[tuple[int, int]]) -> Samples:
        def window(edges: tuple[int, int]) -> Samples:
            (start, end), before = edges, min(edges[0], self.reach)
            (samples,) = self.sessions.run(
                GRAPH, frames=frames[..., start - before : end + self.reach].copy()
            )
            return samples.reshape(-1)[before * self.hop : (before + end - start) * self.hop]

        return np.concatenate(self.sessions.spread(window, windows))


def features(frames: Floats) -> Floats:
    return np.concatenate([frames[0], np.abs(frames[0]), np.ones_like(frames[0, :1])])
