"""Speaking a plan's rows into a folder, with the next rows always queued while one is written."""

import errno
import sqlite3
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from ...runtime import Chunk, Synthesizer
from ...runtime.audio.encode import output_rate
from ...runtime.errors import Cancelled, Damaged, DiskFull, SpeechError, Unavailable
from ...runtime.messages import Message, Notify, Progress, message_of, verbatim
from ...runtime.options import SpeechOptions
from ...runtime.request import Request
from ...runtime.threads import check_cancelled
from ...runtime.voices.selection import is_role
from ..readers.item import Item
from .folder import OutputFolder
from .ledger import Audio
from .names import bare_id
from .plan import Plan, PlannedRow, Result, weight_of
from .takes import RowTake, Takes

MAX_WARNINGS = 200
BAD_NAME = (errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL, errno.EISDIR, errno.ENOTDIR, errno.EEXIST)


@dataclass
class Work:
    """A row under way."""

    entry: PlannedRow
    weight: int  # of its text that is still to be spoken


@dataclass
class Queued:
    work: Work
    take: RowTake
    rate: int
    fingerprint: str


def stops_everything(error: Exception) -> bool:
    """Whether every later row would fail too. A damaged model fails only the rows that name it."""
    if isinstance(error, OSError):
        return error.errno not in BAD_NAME
    hopeless = DiskFull | Cancelled | Unavailable | sqlite3.Error
    return isinstance(error, hopeless) and not isinstance(error, Damaged)


def check_defaults(synthesizer: Synthesizer, defaults: SpeechOptions, *cast: str) -> None:
    """Refuse a mistyped voice or language once, rather than on every row."""
    for voice in (defaults.voice, defaults.dialogue_voice, *cast):
        if voice and voice.strip() and not is_role(voice.strip()):
            synthesizer.voice(voice)
    synthesizer.segments("", defaults.language)


def warner(notify: Notify) -> Callable[[Item, Message, int], None]:
    """Tells of each warning for its first row only."""
    told: set[Message] = set()

    def warn(item: Item, warning: Message, number: int) -> None:
        if warning not in told and len(told) < MAX_WARNINGS:
            told.add(warning)
            notify(item.remark(warning, number))

    return warn


class Rows:
    def __init__(
        self,
        takes: Takes,
        plan: Plan,
        folder: OutputFolder,
        request_for: Callable[[Item], Request],
        rate: int | None,
        tags: Callable[[PlannedRow], dict[str, str]],
        notify: Notify,
        progress: Progress,
    ) -> None:
        self.tally: Counter[str] = Counter()  # rows "made", "kept" and "failed"
        self.voices: set[str] = set()  # the ids of those that have been met
        self._takes, self._synthesizer, self._plan, self._folder = takes, takes.synthesizer, plan, folder
        self._request_for, self._rate, self._tags = request_for, rate, tags
        self._notify, self._warn, self._progress = notify, warner(notify), progress
        self._queue: deque[Queued] = deque()
        # Progress is measured in text, since rows differ in length.
        weights = [weight_of(each.item.text) for each in plan]
        self._count, self._weight = len(weights), sum(weights)
        self._spoken = self._skipped = 0

    def speak(self) -> None:
        try:
            self._report()
            for entry in self._plan:
                check_cancelled()
                self._begin(Work(entry, weight_of(entry.item.text)))
                while self._enough_queued():
                    self._finish_first()
            while self._queue:
                self._finish_first()
        finally:
            for queued in self._queue:
                queued.take.stream.close()

    def _report(self) -> None:
        step = Message("rows", done=self.tally.total(), count=self._count, skipped=self._skipped)
        self._progress(step, self._spoken + self._skipped, self._weight)

    def _enough_queued(self) -> bool:
        """Whether a full batch of sentences would remain once the first row is done."""
        scheduler = self._synthesizer.scheduler
        behind_first = sum(len(queued.take.stream.utterances) for queued in list(self._queue)[1:])
        return behind_first >= scheduler.lookahead or len(self._queue) >= scheduler.settings.queue_size

    def _begin(self, work: Work) -> None:
        with self._failing_alone(work), ExitStack() as closer:
            request = self._request_for(work.entry.item)
            stream = closer.enter_context(self._synthesizer.open(request))
            take = RowTake(self._takes, work.entry, request, stream)
            self.voices |= take.voices
            rate = output_rate(self._folder.format, stream.sample_rate, self._rate)
            fingerprint = self._folder.fingerprint(take.as_read, stream.sample_rate, rate)
            if audio := self._folder.reuse(self._folder.name_for(work.entry.stem), fingerprint):
                self._succeed(work, "kept", take, audio)
                return
            take.start()
            self._queue.append(Queued(work, take, rate, fingerprint))
            closer.pop_all()

    def _finish_first(self) -> None:
        queued = self._queue[0]
        work, stream = queued.work, queued.take.stream
        with self._failing_alone(work), stream:
            name, rates = self._folder.name_for(work.entry.stem), (stream.sample_rate, queued.rate)
            audio = self._folder.write(name, queued.fingerprint, self._watched(queued), rates, stream.notes)
            self._succeed(work, "made", queued.take, audio)
        self._queue.popleft()

    def _watched(self, queued: Queued) -> Iterator[Chunk]:
        """Moves the bar a sentence at a time, since a chapter may take an hour."""
        work = queued.work
        for chunk in queued.take.chunks():
            step = min(weight_of(chunk.source), work.weight)
            work.weight -= step
            self._spoken += step
            self._report()
            yield chunk

    def _succeed(self, work: Work, outcome: str, take: RowTake, audio: Audio) -> None:
        number, item, stem, _ = work.entry
        take.conclude()
        name, warnings = self._folder.name_for(stem), [*audio.warnings, *take.lost]
        self._folder.tag(name, audio, self._tags(work.entry))
        if item.id and not self._folder.holds_parts and stem != bare_id(item.id):
            warnings.append(Message("row_renamed", name=name))
        for warning in warnings:
            self._warn(item, warning, number)
        self._conclude(
            work,
            outcome,
            Result("done", name, audio.seconds, take.stream.voice, " ".join(map(str, warnings))),
        )

    @contextmanager
    def _failing_alone(self, work: Work) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a fault that one row provokes would otherwise block every rerun too
            if stops_everything(error):
                raise
            cause = (
                message_of(error)
                if isinstance(error, SpeechError)
                else verbatim(f"{type(error).__name__}: {error}")
            )
            message = f"{work.entry.item.place}: {cause}"
            self._notify(work.entry.item.remark(cause, work.entry.number, failed=True))
            self._conclude(work, "failed", Result("failed", message=message))

    def _conclude(self, work: Work, outcome: str, result: Result) -> None:
        self.tally[outcome] += 1
        self._plan.conclude(work.entry, result)
        self._skipped += work.weight
        self._report()
