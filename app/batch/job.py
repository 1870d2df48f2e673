"""Speaking a plan's rows into a folder, with the next rows always queued while one is written."""

import errno
import sqlite3
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from ...runtime import Chunk, Synthesizer
from ...runtime.audio.encode import output_rate
from ...runtime.errors import Cancelled, Damaged, DiskFull, SpeechError, Unavailable
from ...runtime.messages import Message, message_of
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from ...runtime.voices.selection import is_role
from .folder import OutputFolder
from .ledger import Audio
from .names import bare_id
from .plan import Entry, Plan, Result, weight_of
from .progress import Progress

BAD_NAME = (errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL, errno.EISDIR, errno.ENOTDIR, errno.EEXIST)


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


def check_defaults(synthesizer: Synthesizer, defaults: Request) -> None:
    """Refuse a mistyped voice or language once, rather than on every row."""
    for voice in (defaults.voice, defaults.dialogue_voice):
        if isinstance(voice, str) and voice.strip() and not is_role(voice.strip()):
            synthesizer.voice(voice)
    synthesizer.segments("", defaults.language)


class Job:
    def __init__(
        self,
        synthesizer: Synthesizer,
        plan: Plan,
        folder: OutputFolder,
        defaults: Request,
        rate: int | None,
        tags: Callable[[Entry], dict[str, str]],
        progress: Progress,
        cancelled: threading.Event,
    ) -> None:
        self.tally: Counter[str] = Counter()  # rows "made", "kept" and "failed"
        self._synthesizer, self._plan, self._folder = synthesizer, plan, folder
        self._defaults, self._rate, self._tags = defaults, rate, tags
        self._progress, self._cancelled = progress, cancelled
        self._queue: deque[Queued] = deque()

    def run(self) -> None:
        self._progress.start(
            sum(1 for _ in self._plan), sum(weight_of(each.item.text) for each in self._plan)
        )
        try:
            for entry in self._plan:
                self.check_cancelled()
                self._begin(Work(entry, weight_of(entry.item.text)))
                while self._enough_queued():
                    self._finish_first()
            while self._queue:
                self._finish_first()
        finally:
            self.drop_queued()
            self._progress.close()

    def check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled("The job was cancelled.")

    def drop_queued(self) -> None:
        """From any thread. It wakes `run` if that is waiting for a sentence."""
        for queued in self._queue.copy():
            queued.stream.close()

    def _enough_queued(self) -> bool:
        """Whether a full batch of sentences would remain once the first row is done."""
        scheduler = self._synthesizer.scheduler
        behind_first = sum(len(queued.stream.utterances) for queued in list(self._queue)[1:])
        return behind_first >= scheduler.lookahead or len(self._queue) >= scheduler.settings.queue_size

    def _begin(self, work: Work) -> None:
        with self._failing_alone(work), ExitStack() as closer:
            request = work.entry.item.request(self._defaults)
            stream = closer.enter_context(self._synthesizer.open(request, self._cancelled))
            rate = output_rate(self._folder.format, stream.sample_rate, self._rate)
            fingerprint = self._folder.fingerprint(stream.as_read, stream.sample_rate, rate)
            if audio := self._folder.reuse(self._folder.name_for(work.entry.stem), fingerprint):
                self._succeed(work, "kept", stream.voice, audio)
                return
            stream.start()
            self._queue.append(Queued(work, stream, rate, fingerprint))
            closer.pop_all()

    def _finish_first(self) -> None:
        self.check_cancelled()
        queued = self._queue[0]
        work, stream = queued.work, queued.stream
        with self._failing_alone(work), stream:
            name, rates = self._folder.name_for(work.entry.stem), (stream.sample_rate, queued.rate)
            audio = self._folder.write(
                name, queued.fingerprint, self._watched(queued), rates, stream.warnings
            )
            self._succeed(work, "made", stream.voice, audio)
        self._queue.popleft()

    def _watched(self, queued: Queued) -> Iterator[Chunk]:
        """Moves the bar a sentence at a time, since a chapter may take an hour."""
        work = queued.work
        for chunk in queued.stream:
            step = min(weight_of(chunk.source), work.weight)
            work.weight -= step
            self._progress.advance(step)
            yield chunk

    def _succeed(self, work: Work, outcome: str, voice: str, audio: Audio) -> None:
        number, item, stem = work.entry
        name, warnings = self._folder.name_for(stem), list(audio.warnings)
        self._folder.tag(name, audio, self._tags(work.entry))
        if item.id and not self._folder.holds_parts and stem != bare_id(item.id):
            renamed = f"The id cannot be a file name as it is, so the file is {name}."
            warnings.append(Message(renamed, "row_renamed", name=name))
        for warning in warnings:
            self._progress.warn(item.place, warning, number)
        self._conclude(work, outcome, Result("done", name, audio.seconds, voice, " ".join(warnings)))

    @contextmanager
    def _failing_alone(self, work: Work) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a fault that one row provokes would otherwise block every rerun too
            if stops_everything(error):
                raise
            cause = (
                message_of(error) if isinstance(error, SpeechError) else f"{type(error).__name__}: {error}"
            )
            message = f"{work.entry.item.place}: {cause}"
            self._progress.report(work.entry.item.place, cause, work.entry.number, failed=True)
            self._conclude(work, "failed", Result("failed", message=message))

    def _conclude(self, work: Work, outcome: str, result: Result) -> None:
        self.tally[outcome] += 1
        self._plan.conclude(work.entry, result)
        self._progress.conclude()
        self._progress.advance(work.weight, spoken=False)
