"""Speaking a plan's rows into a folder, with the next rows always queued while one is written."""

import errno
import sqlite3
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from ...runtime import Chunk, Synthesizer
from ...runtime.audio.encode import output_rate
from ...runtime.errors import Cancelled, Damaged, DiskFull, SpeechError, Unavailable
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from .fingerprint import fingerprint_of
from .folder import OutputFolder
from .ledger import Audio
from .names import bare_id
from .plan import Entry, Plan, Result, weight_of
from .progress import Progress, say

BAD_NAME = (errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL, errno.EISDIR)


@dataclass
class Work:
    """A row under way."""

    entry: Entry
    weight: int  # of its text that is still to be spoken


@dataclass
class Queued:
    work: Work
    stream: Stream
    rate: int
    fingerprint: str


def stops_everything(error: Exception) -> bool:
    """Whether every later row would fail too. A damaged model fails only the rows that name it."""
    if isinstance(error, OSError):
        return error.errno not in BAD_NAME
    hopeless = DiskFull | Cancelled | Unavailable | sqlite3.Error
    return isinstance(error, hopeless) and not isinstance(error, Damaged)


class Job:
    def __init__(
        self, synthesizer: Synthesizer, plan: Plan, folder: OutputFolder, defaults: Request, rate: int | None
    ) -> None:
        self.tally: Counter[str] = Counter()  # rows "made", "kept" and "failed"
        self._synthesizer, self._plan, self._folder = synthesizer, plan, folder
        self._defaults, self._rate = defaults, rate
        self._queue: deque[Queued] = deque()
        self._progress = Progress(plan.count, plan.weight)

    def run(self) -> None:
        try:
            for entry in self._plan:
                self._begin(Work(entry, weight_of(entry.item.text)))
                while self._enough_queued():
                    self._finish(self._queue.popleft())
            while self._queue:
                self._finish(self._queue.popleft())
        finally:
            for queued in self._queue:
                queued.stream.close()
            self._progress.close()

    def _enough_queued(self) -> bool:
        """Whether a full batch of sentences would remain once the first row is done."""
        scheduler = self._synthesizer.scheduler
        behind_first = sum(len(queued.stream.utterances) for queued in list(self._queue)[1:])
        return behind_first >= scheduler.lookahead or len(self._queue) >= scheduler.settings.queue_size

    def _begin(self, work: Work) -> None:
        with self._failing_alone(work), ExitStack() as closer:
            stream = closer.enter_context(self._synthesizer.open(work.entry.item.request(self._defaults)))
            rate = output_rate(self._folder.format, stream.sample_rate, self._rate)
            fingerprint = fingerprint_of(stream.utterances, stream.sample_rate, self._folder.format, rate)
            if audio := self._folder.reuse(self._folder.name_for(work.entry.stem), fingerprint):
                self._succeed(work, "kept", stream.voice, audio)
                return
            stream.start()
            self._queue.append(Queued(work, stream, rate, fingerprint))
            closer.pop_all()

    def _finish(self, queued: Queued) -> None:
        work, stream = queued.work, queued.stream
        with self._failing_alone(work), stream:
            name, rates = self._folder.name_for(work.entry.stem), (stream.sample_rate, queued.rate)
            audio = self._folder.write(
                name, queued.fingerprint, self._watched(queued), rates, stream.warnings
            )
            self._succeed(work, "made", stream.voice, audio)

    def _watched(self, queued: Queued) -> Iterator[Chunk]:
        """Moves the bar a sentence at a time, since a chapter may take an hour."""
        work = queued.work
        for chunk in queued.stream:
            step = min(weight_of(chunk.source), work.weight)
            work.weight -= step
            self._progress.advance(step)
            yield chunk

    def _succeed(self, work: Work, outcome: str, voice: str, audio: Audio) -> None:
        _, item, stem = work.entry
        name, warnings = self._folder.name_for(stem), list(audio.warnings)
        if item.id and stem != bare_id(item.id):
            warnings.append(f"The id cannot be a file name as it is, so the file is {name}.")
        for warning in warnings:
            self._progress.warn(item.place, warning)
        self._conclude(work, outcome, Result("done", name, audio.seconds, voice, " ".join(warnings)))

    @contextmanager
    def _failing_alone(self, work: Work) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a fault that one row provokes would otherwise block every rerun too
            if stops_everything(error):
                raise
            cause = error if isinstance(error, SpeechError) else f"{type(error).__name__}: {error}"
            message = f"{work.entry.item.place}: {cause}"
            say(f"error: {message}")
            self._conclude(work, "failed", Result("failed", message=message))

    def _conclude(self, work: Work, outcome: str, result: Result) -> None:
        self.tally[outcome] += 1
        self._plan.conclude(work.entry, result)
        self._progress.conclude()
        self._progress.skip(work.weight)
