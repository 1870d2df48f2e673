"""A request's audio, as an iterator that works a few sentences ahead of its reader."""

import logging
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..audio.resample import Resampler, resample
from ..engines import Utterance
from ..errors import BadInput, Cancelled, SpeechError
from ..merging import merged
from ..messages import Message
from ..phonemes.timing import as_written
from ..speech import Chunk, Samples, Speech
from ..system import machine
from ..threads import Cancellation, detached, iterate, on_cancel
from ..voices.cast import Cast
from .lane import LaneTask
from .scheduler import Scheduler

KNEE = 0.7  # samples that a volume raises beyond this are rounded off

logger = logging.getLogger("cosyvoice_lite.requests")


@dataclass
class Summary:
    """How a request went. It never holds the text."""

    voice: str
    outcome: str = "cancelled"  # "done", or an error's code
    cached: bool = True
    queue_seconds: float = 0.0
    first_audio_seconds: float = 0.0
    seconds: float = 0.0
    audio_seconds: float = 0.0
    batch_size: int = 1
    stages: dict[str, float] = field(default_factory=dict)

    def log(self) -> None:
        logger.info("%s", self)

    def __str__(self) -> str:
        factor = f"{self.seconds / self.audio_seconds:.2f}" if self.audio_seconds else "-"
        return (
            f"{self.outcome} voice={self.voice!r} queue={self.queue_seconds:.2f}s "
            f"first_audio={self.first_audio_seconds:.2f}s audio={self.audio_seconds:.1f}s rtf={factor} "
            f"batch={self.batch_size} cached={self.cached} memory={machine.used_memory() // machine.MB}MB"
        )


Listener = Callable[[Summary], None]


class Stream:
    """Chunks of audio, all at `sample_rate`. One thread reads it; any thread may close it."""

    def __init__(
        self,
        scheduler: Scheduler,
        cast: Cast,
        known: Sequence[Utterance],
        coming: Iterator[Utterance] | None,
        *,
        background: bool,
        fresh: bool,
        streamed: bool,
        listeners: Sequence[Listener],
    ) -> None:
        """It takes over a place in the scheduler's queue.

        `known` is at hand. `coming`, if any, may keep us waiting, so it is read when nothing is left, and
        none of its sentences waits to be merged.
        """
        self._lock = threading.RLock()
        self.voice = cast.main.id
        self.sample_rate = cast.main.model.sample_rate
        self.notes, self.notes_by_source = cast.warnings, cast.warnings_by_source
        self._scheduler, self._listeners = scheduler, listeners
        self._background, self._fresh, self._streamed = background, fresh, streamed
        self.as_read, self.utterances = known, merged(known)
        self._known, self._coming = iter(self.utterances), detached(coming) if coming else None
        self._cancellation = Cancellation()  # ends a wait for text
        self._ahead: deque[tuple[Utterance, LaneTask]] = deque()
        self._resampler: Resampler | None = None  # of a sentence by a model of another rate
        self._sentence = self._piece = 0
        self._summary = Summary(self.voice)
        self._opened_at = time.monotonic()
        self._closed = self.has_spoken = False

    @property
    def cached(self) -> bool:
        """Whether all so far came from the phrase cache."""
        return self._summary.cached

    @property
    def warnings(self) -> list[str]:
        """What has been left out or changed so far, in words."""
        return list(map(str, self.notes))

    def speak_instead(self, utterances: Sequence[Utterance], *, has_spoken: bool) -> None:
        """Before it starts, for a caller who has some of its sentences already, or has changed some."""
        self.utterances, self._known, self.has_spoken = list(utterances), iter(utterances), has_spoken

    def start(self) -> None:
        """Queue the next sentences without waiting for any."""
        while len(self._ahead) < self._scheduler.lookahead and self._queue_one(self._known):
            pass

    def collect(self) -> Speech:
        with self:
            chunks = tuple(self)
        return Speech(chunks, self.sample_rate, self.voice, self.cached, tuple(self.warnings))

    def close(self) -> None:
        """Cancel whatever is still to be made."""
        self._end("cancelled")

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Chunk:
        if self._closed:
            raise StopIteration if self._summary.outcome == "done" else Cancelled("cancelled")
        try:
            with on_cancel(self.close):
                chunk = self._cancellation.run(self._next_chunk)
        except BaseException as error:
            self._end(error.code if isinstance(error, SpeechError) else "failed")
            raise
        if chunk is None:
            self._end("done")
            raise StopIteration
        summary = self._summary
        summary.first_audio_seconds = summary.first_audio_seconds or time.monotonic() - self._opened_at
        summary.audio_seconds += chunk.duration
        return chunk

    async def __aiter__(self) -> AsyncIterator[Chunk]:
        """Leaving the loop, or cancelling its task, cancels the rest."""
        with self:
            async for chunk in iterate(self):
                yield chunk

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._end(error.code if isinstance(error, SpeechError) else "cancelled")

    def __del__(self) -> None:
        self.close()

    def _next_chunk(self) -> Chunk | None:
        while True:
            self.start()
            if not self._ahead and not (self._coming and self._queue_one(self._coming)):
                if self.notes and not self.has_spoken and any(each.segment.runs for each in self.as_read):
                    raise BadInput(
                        Message("nothing_spoken").then(*self.notes),
                        field="text",
                    )
                return None
            (utterance, task), sentence = self._ahead[0], self._sentence
            is_first, piece = self._piece == 0, self._read(task)
            samples = self._at_our_rate(piece, utterance.voice.model.sample_rate)
            if piece is None:
                self._conclude(task)
            if len(samples):
                segment = utterance.segment
                self.has_spoken |= bool(segment.runs)
                samples = amplified(samples, segment.volume)
                words = as_written(segment, task.report.words) if is_first else ()
                warnings = tuple(task.report.warnings)
                return Chunk(
                    samples, self.sample_rate, segment.text, segment.source, sentence, words, warnings
                )

    def _read(self, task: LaneTask) -> Samples | None:
        """A sentence's next piece, which unless it is streamed is all of it. None ends it."""
        pieces = []
        while (piece := self._scheduler.read(task, self._piece, lambda: self._closed)) is not None:
            self._piece += 1
            if self._streamed:
                return piece
            pieces.append(piece)
        return np.concatenate(pieces) if pieces else None

    def _queue_one(self, utterances: Iterator[Utterance]) -> bool:
        utterance = next(utterances, None)
        if utterance is None:
            return False
        with self._lock:
            if self._closed:
                raise Cancelled("cancelled")
            task = self._scheduler.submit(utterance, self._background, fresh=self._fresh)
            self._ahead.append((utterance, task))
            self._summary.cached &= task.cached
        return True

    def _at_our_rate(self, piece: Samples | None, rate: int) -> Samples:
        """A copy in any case: the cache and other readers hold the same samples. None ends a sentence."""
        if piece is None:
            resampler, self._resampler = self._resampler, None
            return resampler.finish().clip(-1, 1) if resampler else np.empty(0, np.float32)
        if rate == self.sample_rate:
            return piece.copy()
        if not self._streamed:  # then a sentence is one piece, and has to stay one chunk
            return resample(piece, rate, self.sample_rate).clip(-1, 1)
        self._resampler = self._resampler or Resampler(rate, self.sample_rate)
        return self._resampler.feed(piece).clip(-1, 1)

    def _conclude(self, task: LaneTask) -> None:
        with self._lock:
            self._ahead.popleft()
        self.notes += [note for note in task.report.warnings if note not in self.notes]
        summary = self._summary
        if self._sentence == 0 and not task.cached:
            summary.queue_seconds = max(0.0, task.started_at - self._opened_at)
        summary.batch_size = max(summary.batch_size, task.report.batch_size)
        for stage, seconds in task.report.seconds.items():
            summary.stages[stage] = summary.stages.get(stage, 0.0) + seconds
        self._sentence, self._piece = self._sentence + 1, 0

    def _end(self, outcome: str) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
            self._summary.outcome = outcome
            self._summary.seconds = time.monotonic() - self._opened_at
            self._summary.cached &= bool(self._summary.audio_seconds)
            self._scheduler.leave(self._background, [task for _, task in self._ahead])
        self._cancellation.cancel()
        self._summary.log()
        for listener in self._listeners:
            listener(self._summary)


def amplified(samples: Samples, volume: float) -> Samples:
    """Each sample is limited by itself, so that a stream needs no look-ahead."""
    louder = samples * np.float32(volume)
    if volume > 1:
        peaks = abs(louder) > KNEE
        excess = (abs(louder[peaks]) - KNEE) / (1 - KNEE)
        louder[peaks] = np.sign(louder[peaks]) * (KNEE + (1 - KNEE) * excess / (1 + excess))
    return louder
