"""Kokoro's generator, an iSTFTNet: from the decoder's frames and a harmonic source to samples."""

import threading
from collections.abc import Generator
from zipfile import BadZipFile

import numpy as np

from ...inference.decoder import Floats
from ...inference.resblocks import Layer, resblock
from ...inference.sessions import Sessions
from ...model import damaged
from ...speech import Samples
from .. import Step

WEIGHTS, SPECTRUM_GRAPH = "generator.npz", "spectrum"
STAGES, BRANCHES = 2, 3
N_FFT, HOP = 20, 5
DILATIONS = (1, 1, 3, 1, 5, 1)  # of a block's layers
SPECTRUM_WINDOW = 2400  # moments


class IstftNet:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._lock = sessions, threading.Lock()
        self._loaded: dict[str, Floats] = {}

    def __call__(self, frames: Floats, source: Floats, style: Floats) -> Generator[Step, None, Samples]:
        """`source` is padded for the transform."""
        x, spectrum = np.ascontiguousarray(frames[0].T), self._spectrum(source)
        for stage in range(STAGES):
            x, mixed = self._sessions.run(f"upsample{stage}", x=x, spectrum=spectrum)
            yield from self._resblock(f"noise_res.{stage}", mixed, style)
            x += mixed
            mixed[:] = 0
            for number in range(stage * BRANCHES, (stage + 1) * BRANCHES):
                yield from self._resblock(f"resblocks.{number}", branch := x.copy(), style)
                mixed += branch
            x = np.divide(mixed, BRANCHES, out=mixed)
        (windows,) = self._sessions.run("windows", x=x)
        return _overlap_add(windows)

    def unload(self) -> None:
        self._loaded = {}

    def _spectrum(self, source: Floats) -> Floats:
        """By the published nodes: the phase of a nearly empty bin is their rounding, and is heard."""

        def part(start: int) -> Floats:
            samples = source[:, start : start + (SPECTRUM_WINDOW - 1) * HOP + N_FFT]
            (spectrum,) = self._sessions.run(SPECTRUM_GRAPH, source=samples)
            return spectrum.squeeze(0).T

        starts = range(0, source.shape[1] - N_FFT + 1, SPECTRUM_WINDOW * HOP)
        return np.ascontiguousarray(np.concatenate(self._sessions.spread(part, starts)))

    def _resblock(self, name: str, x: Floats, style: Floats) -> Generator[Step, None, None]:
        weights = self._weights()
        norms = np.einsum("lkcs,s->lkc", weights[f"{name}.style"], style) + weights[f"{name}.norm"]
        parts = zip(weights[f"{name}.kernels"], DILATIONS, norms, strict=True)
        layers = [Layer(kernel, dilation, *norm) for kernel, dilation, norm in parts]
        for _ in resblock(self._sessions, layers, x):
            yield Step("vocoder")
        x += weights[f"{name}.bias"]

    def _weights(self) -> dict[str, Floats]:
        with self._lock:
            if not (loaded := self._loaded):
                try:
                    with np.load(self._sessions.folder / WEIGHTS) as archive:
                        loaded = self._loaded = dict(archive)
                except (OSError, ValueError, EOFError, BadZipFile) as error:
                    raise damaged(self._sessions.folder, f"{WEIGHTS} does not load ({error})") from error
            return loaded


def _overlap_add(windows: Floats) -> Samples:
    """`windows` is (N_FFT, moments)."""
    moments, parts = windows.shape[1], N_FFT // HOP
    samples = np.zeros((HOP, moments + parts - 1), np.float32)
    for part in range(parts):
        samples[:, part : part + moments] += windows[part * HOP : (part + 1) * HOP]
    return samples.T.reshape(-1)[N_FFT // 2 : -N_FFT // 2]
