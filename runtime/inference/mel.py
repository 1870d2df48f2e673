"""The three kinds of mel spectrum that models read a clip as. No two agree."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..speech import Samples

GRAPH_RATE = 16_000  # what both cloning graphs listen at

Floats = NDArray[np.floating[Any]]


def kaldi_filterbank(samples: Samples) -> Samples:
    """For the speaker graph: (frames, 80) from 16 kHz, with Kaldi's defaults and no dither, less its mean."""
    frames = _frames(samples, 400, 160)
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames -= 0.97 * np.concatenate([frames[:, :1], frames[:, :-1]], axis=1)
    power = _power(frames * np.hanning(400) ** 0.85, 512)
    edges = np.linspace(_kaldi_mel(20.0), _kaldi_mel(GRAPH_RATE / 2), 80 + 2)
    filters = _triangles(edges, _kaldi_mel(np.fft.rfftfreq(512, 1 / GRAPH_RATE)))
    energies = np.log(np.maximum(power @ filters.T, np.finfo(np.float32).eps))
    return np.asarray(energies - energies.mean(axis=0), np.float32)


def whisper_log_mel(samples: Samples) -> Samples:
    """For the speech tokenizer: (128, frames) from 16 kHz, not padded to 30 s."""
    frames = _frames(np.pad(samples, 200, "reflect"), 400, 160)[:-1]
    power = _power(frames * _periodic_hann(400), 400)
    levels = np.log10(np.maximum(_slaney_filters(GRAPH_RATE, 400, 128, 8000) @ power.T, 1e-10))
    return np.asarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)


def vocoder_mel(samples: Samples, rate: int, *, size: int, hop: int, bins: int, highest: float) -> Samples:
    """(bins, frames), as HiFi-GAN and its descendants read it."""
    frames = _frames(np.pad(samples, (size - hop) // 2, "reflect"), size, hop)
    magnitude = np.sqrt(_power(frames * _periodic_hann(size), size) + 1e-9)
    filters = _slaney_filters(rate, size, bins, highest)
    return np.asarray(np.log(np.maximum(filters @ magnitude.T, 1e-5)), np.float32)


def _frames(samples: Samples, size: int, hop: int) -> Floats:
    return sliding_window_view(samples.astype(np.float64), size)[::hop]


def _periodic_hann(size: int) -> Floats:
    return np.hanning(size + 1)[:-1]


def _power(frames: Floats, size: int) -> Floats:
    return np.abs(np.fft.rfft(frames, size)) ** 2


def _triangles(edges: Floats, positions: Floats) -> Floats:
    """A row for each three neighbouring edges: 0 at the outer two and 1 at the middle one."""
    return np.stack([np.interp(positions, three, [0, 1, 0]) for three in sliding_window_view(edges, 3)])


def _kaldi_mel(hertz: Floats | float) -> Floats:
    return np.asarray(1127 * np.log1p(hertz / 700))


def _slaney_filters(rate: int, size: int, count: int, highest: float) -> Floats:
    """Triangles of equal area, on a scale that is linear to 1 kHz (15 mel), then logarithmic."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(highest / 1000) / step, count + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    widths: Floats = edges[2:] - edges[:-2]
    return _triangles(edges, np.fft.rfftfreq(size, 1 / rate)) * (2 / widths[:, None])
