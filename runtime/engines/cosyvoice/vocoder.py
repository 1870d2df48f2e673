"""Mel to audio. The network has no norms, so any stretch, given its context, equals the one-piece audio."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...inference.sessions import Sessions
from .config import Config

Floats = NDArray[np.float32]

WINDOW_FRAMES, FINE_WINDOW_FRAMES = 220, 56  # the most that one run makes, to fit the CPU's cache
MAX_MAGNITUDE = 100


class Source:
    """Harmonics of the pitch, plus noise. It keeps its phase from one call to the next."""

    def __init__(
        self, config: Config, phases: NDArray[np.floating], noise: Callable[[tuple[int, int]], Floats]
    ):
        self._config, self._phases, self._noise = config, phases, noise
        self._turns = 0.0

    @classmethod
    def drawn(cls, config: Config, random: np.random.Generator) -> "Source":
        phases = np.append(0, random.uniform(-np.pi, np.pi, len(config.harmonic_weights) - 1))
        return cls(config, phases, lambda shape: random.standard_normal(shape, np.float32))

    def __call__(self, f0: Floats) -> Floats:
        config = self._config
        hertz = np.repeat(f0.astype(np.float64), config.frame_samples)[:, None]
        turns = self._turns + np.cumsum(hertz, axis=0) / config.sample_rate
        self._turns = float(turns[-1, 0] % 1)
        angles = 2 * np.pi * (turns % 1) * np.arange(1, len(self._phases) + 1) + self._phases
        sines = config.sine_amplitude * np.sin(angles.astype(np.float32))
        noise = self._noise((len(hertz), len(self._phases)))
        voiced = hertz > config.voiced_threshold
        harmonics = np.where(voiced, sines + config.noise_std * noise, config.sine_amplitude / 3 * noise)
        mixed = np.einsum("th,h->t", harmonics, np.array(config.harmonic_weights, np.float32))
        source: Floats = np.tanh(mixed + config.harmonic_bias)
        return source


class Vocoder:
    def __init__(self, sessions: Sessions, config: Config) -> None:
        self._sessions, self.config = sessions, config
        self._window = np.hanning(config.n_fft + 1)[:-1].astype(np.float32)
        self.context = config.context_frames["coarse"] + config.context_frames["fine"]

    def pitch(self, mel: Floats, start: int, end: int) -> Floats:
        """Hertz in these frames."""
        first = max(0, start - self.config.context_frames["pitch"])
        (f0,) = self._sessions.run("pitch", mel=mel[first : end + self.config.context_frames["pitch"]])
        return f0[start - first : end - first]

    def render(self, mel: Floats, source: Floats, start: int, end: int) -> Iterator[Floats]:
        """The audio of these frames, two windows at a time."""
        for pair in _spans(start, end, 2 * WINDOW_FRAMES):
            halves = _spans(*pair, math.ceil((pair[1] - pair[0]) / 2))
            yield np.concatenate(
                self._sessions.side_by_side(lambda span: self._run(mel, source, *span), halves)
            )

    def _run(self, mel: Floats, source: Floats, start: int, end: int) -> Floats:
        size, near = self.config.frame_samples, self.config.context_frames["fine"]
        first, last = max(0, start - self.context), min(len(mel), end + self.context)
        spectrum = self._stft(source[first * size : last * size])
        (hidden,) = self._sessions.run("vocoder_coarse", mel=mel[first:last], spectrum=spectrum)
        steps, moments = len(hidden) // (last - first), size // self.config.fft_hop  # in a frame
        waves = []
        for begin, stop in _spans(start - first, end - first, FINE_WINDOW_FRAMES):
            low, high = max(0, begin - near), min(last - first, stop + near)
            (output,) = self._sessions.run(
                "vocoder_fine",
                hidden=hidden[low * steps : high * steps],
                spectrum=spectrum[low * moments : high * moments + 1],
            )
            waves.append(self.synthesise(output)[(begin - low) * size : (stop - low) * size])
        return np.concatenate(waves)

    def _stft(self, source: Floats) -> Floats:
        n_fft = self.config.n_fft
        padded = np.pad(source, n_fft // 2, "reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, n_fft)[:: self.config.fft_hop]
        spectrum = np.fft.rfft(frames * self._window)
        return np.hstack([spectrum.real, spectrum.imag]).astype(np.float32)

    def synthesise(self, output: Floats) -> Floats:
        """The network's log magnitudes and phases to samples."""
        n_fft, limit = self.config.n_fft, self.config.audio_limit
        log_magnitude, phase = np.hsplit(output, 2)
        magnitude, phase = (
            np.exp(np.minimum(log_magnitude, np.log(MAX_MAGNITUDE, dtype=np.float32))),
            np.sin(phase),
        )
        frames = np.fft.irfft(magnitude * (np.cos(phase) + 1j * np.sin(phase)), n_fft) * self._window
        kept = slice(n_fft // 2, -(n_fft // 2))
        coverage = self._overlap_add(np.broadcast_to(self._window**2, frames.shape))
        return (self._overlap_add(frames)[kept] / coverage[kept]).clip(-limit, limit)

    def _overlap_add(self, frames: NDArray[np.floating]) -> Floats:
        hop = self.config.fft_hop
        parts = frames.shape[1] // hop
        total = np.zeros((len(frames) + parts - 1, hop), np.float32)
        for part in range(parts):
            total[part : part + len(frames)] += frames[:, part * hop : (part + 1) * hop]
        return total.ravel()


class WaveStream:
    """One sentence's audio as its mel arrives. It holds back the frames that later mel could still change."""

    def __init__(self, vocoder: Vocoder, source: Source) -> None:
        self._vocoder, self._make_source = vocoder, source
        self._mels: list[Floats] = []
        self._source = np.empty(0, np.float32)
        self._rendered = 0

    def push(self, frames: Floats, *, last: bool) -> Iterator[Floats]:
        vocoder, config = self._vocoder, self._vocoder.config
        self._mels.append(frames)
        mel = np.concatenate(self._mels)
        pitched = len(mel) if last else len(mel) - config.context_frames["pitch"]
        for start in range(len(self._source) // config.frame_samples, pitched, 2 * WINDOW_FRAMES):
            f0 = vocoder.pitch(mel, start, min(pitched, start + 2 * WINDOW_FRAMES))
            self._source = np.concatenate([self._source, self._make_source(f0)])
        ready = pitched if last else pitched - vocoder.context
        if ready > self._rendered:
            yield from vocoder.render(mel, self._source, self._rendered, ready)
            self._rendered = ready


def _spans(start: int, end: int, longest: int) -> list[tuple[int, int]]:
    """The fewest spans of nearly equal length."""
    count = math.ceil((end - start) / longest)
    return list(pairwise(start + (end - start) * part // count for part in range(count + 1)))
