"""Spoken cues laid on one track, each at its time."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...runtime.audio.pace import stretch
from ...runtime.messages import Message
from ...runtime.speech import Chunk, Samples

FASTEST = 1.5  # times the cue's own pace; beyond this, listeners lose words
QUIET = 0.01  # of the peak
MARGIN_SECONDS = 0.01  # of quiet that is left at each end
LATE_SECONDS = 0.05  # past its end, a cue still counts as fitting
BLOCK = 1 << 16  # samples of silence at a time


def fitted(samples: Samples, seconds: float, rate: int) -> Samples:
    """Without the quiet at its ends, and sped up within reason to last `seconds`."""
    if not len(samples):
        return samples
    heard, margin = (
        np.flatnonzero(np.abs(samples) >= QUIET * np.abs(samples).max()),
        int(MARGIN_SECONDS * rate),
    )
    samples = samples[max(0, heard[0] - margin) : heard[-1] + margin]
    speed = min(len(samples) / rate / seconds, FASTEST)
    return stretch(samples, speed, rate) if speed > 1 else samples


def overrun_warning(spoken: float, seconds: float) -> Message | None:
    if spoken <= seconds + LATE_SECONDS:
        return None
    return Message("cue_overrun", seconds=round(seconds, 1), spoken=round(spoken, 1), fastest=FASTEST)


def track(clips: Iterable[tuple[float, Samples]], seconds: float, rate: int) -> Iterator[Chunk]:
    """Clips in the order of their starts, over at least `seconds`. Where they overlap, both are heard."""
    pending, position = np.empty(0, np.float32), 0

    def up_to(end: int) -> Iterator[Chunk]:
        nonlocal pending, position
        while size := min(end - position, BLOCK):
            block, pending, position = pending[:size], pending[size:], position + size
            yield Chunk(np.pad(block, (0, size - len(block))), rate, "", "", 0)

    for start, samples in clips:
        yield from up_to(round(start * rate))
        pending = np.pad(pending, (0, max(0, len(samples) - len(pending))))
        pending[: len(samples)] += samples
    yield from up_to(max(position + len(pending), round(seconds * rate)))
