"""One engine's queue of tasks, and the running of them a step at a time."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ..engines import Engine, Report, Step, Steps
from ..errors import SpeechError, Unavailable
from ..inference.sessions import Interrupt
from ..model import Model
from ..speech import Samples
from ..voices.voice import Voice
from .cache import Phrase

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class LaneTask:
    """An utterance being made, or other work. Every request that wants the same one reads the same task."""

    begin: Callable[[Report], Steps] = field(init=False)  # set when it joins a lane
    key: str
    background: bool
    keep: bool  # in the phrase cache
    report: Report = field(default_factory=Report)
    pieces: list[Samples] = field(default_factory=list)
    pieces_taken: int = 0
    done: bool = False
    cached: bool = False
    error: SpeechError | None = None
    readers: int = 0
    queued_at: float = field(default_factory=time.monotonic)
    awaited_at: float = math.inf  # when a reader first had nothing else to read
    started_at: float = math.inf
    steps: Steps | None = None
    interrupt: Interrupt | None = None
    voice: Voice | None = None

    @property
    def rank(self) -> tuple[bool, float, float]:
        """Lowest first. Requests thus take turns a sentence at a time, and reading ahead fills the gaps."""
        return self.background, self.awaited_at, self.queued_at

    def phrase(self) -> Phrase:
        samples = np.concatenate([np.empty(0, np.float32), *self.pieces])
        return Phrase(samples, tuple(self.report.warnings), tuple(self.report.words))


@dataclass(eq=False)
class Lane:
    """With no engine, it has one task, which loads what it needs and leaves nothing loaded."""

    model: Model
    engine: Engine | None
    worker_memory: int
    check: Callable[[Model], None]  # refuses a damaged model
    tasks: list[LaneTask] = field(default_factory=list)
    loaded: bool = False
    midway: bool = False  # through a task: not to be unloaded
    workers: int = 1  # threads that take its steps
    running: set[LaneTask] = field(default_factory=set)
    charged: float = 0.0  # seconds of the cores that it has had, on the scheduler's clock
    used_at: float = field(default_factory=time.monotonic)  # when its last step began or ended
    looked_at: float = 0.0  # when it last made sure that its model is still installed
    _checked: bool = False
    _beginning: threading.Lock = field(default_factory=threading.Lock)

    @property
    def memory(self) -> int:
        return self.workers * self.worker_memory

    @property
    def next_task(self) -> LaneTask:
        return min(self.tasks, key=lambda task: task.rank)

    def pair_up(self, budget: int) -> None:
        """Take two sentences at once, if the engine, the cores and the memory allow it."""
        engine = self.engine
        if engine and engine.reentrant and engine.sessions.threads > 1 and 2 * engine.memory <= budget:
            self.workers, engine.sessions.all_paired = 2, True

    def waiting(self) -> list[LaneTask]:
        """The tasks that no worker has in hand, first to run first."""
        return sorted((task for task in self.tasks if task not in self.running), key=lambda task: task.rank)

    def charge(self) -> float:
        """A step counts while it runs, so that a long one does not keep other lanes waiting."""
        return self.charged + (time.monotonic() - self.used_at if self.running else 0)

    def advance(self, task: LaneTask, queued: list[LaneTask]) -> Step | SpeechError | None:
        """Run one step of `task`; None when it has no more. The engine also learns of what is queued."""
        started = time.monotonic()
        task.started_at = min(task.started_at, started)
        try:
            with self._beginning:
                if not self._checked:
                    self.check(self.model)
                    self._checked = True
                for other in queued:
                    if other.background <= task.background:  # batch work never slows an interactive request
                        other.steps = other.steps or self._begin(other)
            assert task.steps and task.interrupt
            with task.interrupt.armed():
                step = next(task.steps, None)
        except BaseException as error:  # a Rust library's panic is no Exception
            return self._failure(error, task)
        if step:
            seconds = task.report.seconds
            seconds[step.stage] = seconds.get(step.stage, 0.0) + time.monotonic() - started
        return step

    def unload(self) -> None:
        self.loaded = self._checked = False
        if self.engine:
            with surviving(f"Unloading {self.model.name}"):
                self.engine.unload()

    def _failure(self, error: BaseException, task: LaneTask) -> SpeechError:
        if not self.model.is_current():
            return Unavailable("model_removed", name=self.model.name)
        if isinstance(error, SpeechError):
            self._checked = False  # its files may be the cause
            return error
        if not task.done:  # else it was interrupted on purpose
            logger.exception("%s failed", self.model.name)
        return SpeechError("engine_failed", name=self.model.name, kind=type(error).__name__, cause=error)

    def _begin(self, task: LaneTask) -> Steps:
        """The engine's steps. A refusal is kept for this task's own first step."""

        def refuse(error: Exception) -> Steps:
            raise error
            yield

        try:
            return task.begin(task.report)
        except Exception as error:
            return refuse(error)


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Nothing may end a lane's thread: its requests, and `close`, would wait for ever."""
    try:
        yield
    except BaseException:
        logger.exception("%s failed", what)
