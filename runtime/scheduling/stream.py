"""A request's audio, as an iterator that works a few sentences ahead of its reader."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from ..engines import Utterance
from ..errors import BadInput, Cancelled, SpeechError
from ..speech import Chunk, Samples, Speech
from ..system import machine
from ..text import Segment
from ..voices.selection import Cast
from .lane import Task
from .scheduler import Scheduler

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
        listeners: Sequence[Listener],
    ) -> None:
        """`known` is at hand. `coming`, if any, may keep us waiting, so it is read when nothing is left."""
        self._lock = threading.RLock()
        self._closed = True  # until it has a place in the queue
        scheduler.admit(background, None if coming or fresh else known)
        self.voice = cast.main.id
        self.sample_rate = cast.main.model.sample_rate
        self.warnings = cast.warnings
        self._scheduler, self._listeners = scheduler, listeners
        self._background, self._fresh = background, fresh
        self.utterances = known
        self._known, self._coming = iter(known), coming or iter(())
        self._ahead: deque[tuple[Segment, Task]] = deque()  # a shared task may hold another's `source`
        self._sentence = self._piece = 0
        self._summary = Summary(self.voice)
        self._opened_at = time.monotonic()
        self._closed = False

    @property
    def cached(self) -> bool:
        """Whether all so far came from the phrase cache."""
        return self._summary.cached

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
            raise StopIteration if self._summary.outcome == "done" else Cancelled("The stream is closed.")
        try:
            chunk = self._next_chunk()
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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def _next_chunk(self) -> Chunk | None:
        while True:
            self.start()
            if not self._ahead and not self._queue_one(self._coming):
                if self.warnings and not self._summary.audio_seconds:
                    raise BadInput(
                        f"None of the text could be spoken. {' '.join(self.warnings)}", field="text"
                    )
                return None
            segment, task = self._ahead[0]
            samples = self._scheduler.read(task, self._piece, lambda: self._closed)
            if samples is None:
                self._conclude(task)
                continue
            self._piece += 1
            samples = self._at_our_rate(samples, task.utterance.voice.model.sample_rate)
            if len(samples):
                return Chunk(samples, self.sample_rate, segment.text, segment.source, self._sentence)

    def _queue_one(self, utterances: Iterator[Utterance]) -> bool:
        utterance = next(utterances, None)
        if utterance is None:
            return False
        with self._lock:
            if self._closed:
                raise Cancelled("The stream is closed.")
            task = self._scheduler.submit(utterance, self._background, fresh=self._fresh)
            self._ahead.append((utterance.segment, task))
            self._summary.cached &= task.cached
        return True

    def _at_our_rate(self, samples: Samples, rate: int) -> Samples:
        """A copy in any case: the cache and other readers hold the same samples."""
        if rate == self.sample_rate:
            return samples.copy()
        from ..audio.resample import resample

        return resample(samples, rate, self.sample_rate).clip(-1, 1)

    def _conclude(self, task: Task) -> None:
        with self._lock:
            self._ahead.popleft()
        self.warnings += [warning for warning in task.report.warnings if warning not in self.warnings]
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
            self._scheduler.leave(self._background, [task for _, task in self._ahead])
        logger.info("%s", self._summary)
        for listener in self._listeners:
            listener(self._summary)
