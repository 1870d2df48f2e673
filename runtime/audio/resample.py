"""Changing the sample rate of mono audio."""

import numpy as np

from .chunk import Samples


class Resampler:
    """Resamples audio that comes in pieces, with no seam between them."""

    def __init__(self, from_rate: int, to_rate: int) -> None:
        self._stream = None
        if from_rate != to_rate:
            import soxr

            self._stream = soxr.ResampleStream(from_rate, to_rate, num_channels=1, dtype="float32")

    def feed(self, samples: Samples) -> Samples:
        """What is ready so far. The filter holds back a little until `finish`."""
        return self._run(samples, last=False)

    def finish(self) -> Samples:
        return self._run(np.empty(0, np.float32), last=True)

    def _run(self, samples: Samples, *, last: bool) -> Samples:
        samples = np.ascontiguousarray(samples, np.float32)
        return samples if self._stream is None else self._stream.resample_chunk(samples, last=last)


def resample(samples: Samples, from_rate: int, to_rate: int) -> Samples:
    resampler = Resampler(from_rate, to_rate)
    return np.concatenate([resampler.feed(samples), resampler.finish()])
