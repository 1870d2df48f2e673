"""Mel to audio by HiFT. It has no norms, so any stretch, given its context, equals the one-piece audio."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .sessions import Sessions

Floats = NDArray[np.float32]

WINDOW_FRAMES, FINE_WINDOW_FRAMES = 220, 56  # the most that one run makes, to fit the CPU's cache
SOURCE_FRAMES = 16  # made at once: a sentence's harmonics would take tens of megabytes
MAX_MAGNITUDE = 100


@dataclass(frozen=True)
class VocoderConfig:
    """A model's configuration has these among its fields."""

    sample_rate: int
    frame_samples: int
    n_fft: int
    fft_hop: int
    sine_amplitude: float
    noise_std: float
    voiced_threshold: float
    audio_limit: float
    harmonic_weights: list[float]
    harmonic_bias: float
    # How far the "pitch", "coarse" and "fine" graphs see: to either side, or behind and ahead.
    context_frames: dict[str, int | list[int]]

    def context(self, graph: str) -> tuple[int, int]:
        frames = self.context_frames[graph]
        return (frames, frames) if isinstance(frames, int) else (frames[0], frames[1])


class Source:
    """Harmonics of the pitch, plus noise. It keeps its phase from one call to the next."""

    def __init__(
        self,
        config: VocoderConfig,
        phases: NDArray[np.floating],
        noise: Callable[[tuple[int, int]], Floats],
        *,
        held: bool = False,
    ):
        """`held` keeps each harmonic at one value for a whole frame, as the causal network was trained."""
        self._config, self._phases, self._noise, self._held = config, phases, noise, held
        self._turns = 0.0

    @classmethod
    def drawn(cls, config: VocoderConfig, random: np.random.Generator) -> "Source":
        phases = np.append(0, random.uniform(-np.pi, np.pi, len(config.harmonic_weights) - 1))
        return cls(config, phases, lambda shape: random.standard_normal(shape, np.float32))

    def __call__(self, f0: Floats) -> Floats:
        config = self._config
        hertz = np.repeat(f0.astype(np.float64), config.frame_samples)[:, None]
        turns = self._turns + np.cumsum(hertz, axis=0) / config.sample_rate
        self._turns = float(turns[-1, 0] % 1)
        if self._held:
            turns = np.repeat(
                turns[config.frame_samples - 1 :: config.frame_samples], config.frame_samples, 0
            )
        angles = 2 * np.pi * (turns % 1) * np.arange(1, len(self._phases) + 1) + self._phases
        sines = config.sine_amplitude * np.sin(angles.astype(np.float32))
        noise = self._noise((len(hertz), len(self._phases)))
        voiced = hertz > config.voiced_threshold
        harmonics = np.where(voiced, sines + config.noise_std * noise, config.sine_amplitude / 3 * noise)
        mixed = np.einsum("th,h->t", harmonics, np.array(config.harmonic_weights, np.float32))
        source: Floats = np.tanh(mixed + config.harmonic_bias)
        return source


class Vocoder:
    def __init__(self, sessions: Sessions, config: VocoderConfig) -> None:
        self._sessions, self.config = sessions, config
        self._window = np.hanning(config.n_fft + 1)[:-1].astype(np.float32)
        self.behind, self.ahead = map(sum, zip(config.context("coarse"), config.context("fine"), strict=True))

    def pitch(self, mel: Floats, start: int, end: int) -> Floats:
        """Hertz in these frames."""
        behind, ahead = self.config.context("pitch")
        first = max(0, start - behind)
        (f0,) = self._sessions.run("pitch", mel=mel[first : end + ahead])
        return f0[start - first : end - first]

    def render(self, mel: Floats, source: Floats, start: int, end: int) -> Iterator[Floats]:
        """The audio of these frames, two windows at a time."""
        for pair in _spans(start, end, 2 * WINDOW_FRAMES):
            halves = _spans(*pair, math.ceil((pair[1] - pair[0]) / 2))
            yield np.concatenate(
                self._sessions.side_by_side(lambda span: self._run(mel, source, *span), halves)
            )

    def _run(self, mel: Floats, source: Floats, start: int, end: int) -> Floats:
        size, (behind, ahead) = self.config.frame_samples, self.config.context("fine")
        first, last = max(0, start - self.behind), min(len(mel), end + self.ahead)
        spectrum = self._stft(source[first * size : last * size])
        (hidden,) = self._sessions.run("vocoder_coarse", mel=mel[first:last], spectrum=spectrum)
        steps, moments = len(hidden) // (last - first), size // self.config.fft_hop  # in a frame
        waves = []
        for begin, stop in _spans(start - first, end - first, FINE_WINDOW_FRAMES):
            low, high = max(0, begin - behind), min(last - first, stop + ahead)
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
        pitched = len(mel) if last else len(mel) - config.context("pitch")[1]
        for start in range(len(self._source) // config.frame_samples, pitched, 2 * WINDOW_FRAMES):
            f0 = vocoder.pitch(mel, start, min(pitched, start + 2 * WINDOW_FRAMES))
            parts = np.split(f0, range(SOURCE_FRAMES, len(f0), SOURCE_FRAMES))
            self._source = np.concatenate([self._source, *map(self._make_source, parts)])
        ready = pitched if last else pitched - vocoder.ahead
        if ready > self._rendered:
            yield from vocoder.render(mel, self._source, self._rendered, ready)
            self._rendered = ready


def change_speed(mel: Floats, speed: float) -> Floats:
    before, after, share = interpolation([(len(mel), max(1, int(len(mel) / speed)))])
    return mel[before] + (mel[after] - mel[before]) * share


def interpolation(parts: list[tuple[int, int]]) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]:
    """Each new row's two sources and their mix, for consecutive parts each stretched (from, to) alone."""
    places, start = [], 0
    for old, new in parts:
        places.append(start + ((np.arange(new) + 0.5) * old / max(new, 1) - 0.5).clip(0, old - 1))
        start += old
    place = np.concatenate(places)
    before = np.floor(place).astype(np.int64)
    return before, np.ceil(place).astype(np.int64), (place - before).astype(np.float32)[:, None]


def _spans(start: int, end: int, longest: int) -> list[tuple[int, int]]:
    """The fewest spans of nearly equal length."""
    count = math.ceil((end - start) / longest)
    return list(pairwise(start + (end - start) * part // count for part in range(count + 1)))
