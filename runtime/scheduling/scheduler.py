"""The one owner of the cores and of the models' memory.

Each model has a lane, with a thread or two. Lanes take turns a step at a time, by the time that they have
had, so a quick model's sentence never queues behind a slow model's.
"""

import atexit
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ..engines import Engine, Report, Step, Steps, Utterance
from ..engines.level import Levelled
from ..errors import Busy, Cancelled, SpeechError, Unavailable
from ..families import family_of
from ..inference.sessions import Interrupt
from ..model import Model
from ..settings import Settings
from ..speech import Samples
from ..system import machine
from ..threads import on_cancel
from ..voices.voice import Voice
from .cache import Phrase, PhraseCache, is_short, key_of
from .lane import Lane, LaneTask, surviving

IDLE_CHECK_SECONDS = 2.0
HANDOVER_SECONDS = 0.005
PAIRED_LOOKAHEAD = 4  # sentences, so that one worker has short ones to go on with beside a long one

Result = TypeVar("Result")


def make_engine(model: Model, settings: Settings) -> Engine:
    return family_of(model).create(model, settings)


class Scheduler:
    def __init__(self, settings: Settings, cache: PhraseCache, check: Callable[[Model], None]) -> None:
        """`check` refuses a damaged model, before it is loaded."""
        self.settings = settings
        self._check = check
        self.budget = settings.memory_mb * machine.MB or machine.total_memory() // 2
        self.lookahead = settings.batch_size  # sentences that are queued ahead of a reader
        self._in_pairs = False
        self._cache = cache
        self._lock = threading.RLock()
        self._turn = threading.Condition(self._lock)  # lanes wait here
        self._news = threading.Condition(self._lock)  # readers wait here
        self._lanes: dict[Model | LaneTask, Lane] = {}
        self._under_way: dict[str, LaneTask] = {}
        self._admitted: Counter[bool] = Counter()  # by `background`: batch work takes no one else's place
        self._clock = 0.0
        self.closed = False

    @property
    def requests(self) -> int:
        return self._admitted[False] + self._admitted[True]

    def loaded(self) -> dict[str, int]:
        """Bytes by model."""
        taken: Counter[str] = Counter()
        for lane in list(self._lanes.values()):
            taken[lane.model.name] += lane.memory * lane.loaded
        return dict(+taken)

    def unload(self, name: str) -> None:
        """Let go of a model's files, unless it is speaking."""
        with self._lock:
            for key, lane in list(self._lanes.items()):
                self._clear_finished(lane)
                if lane.model.name == name and not lane.tasks:
                    self._retire(key)

    def favour_throughput(self) -> None:
        """Models not yet in use will make two sentences at once: each takes longer, and a job less."""
        self._in_pairs, self.lookahead = True, max(self.lookahead, PAIRED_LOOKAHEAD)

    def memory_of(self, model: Model) -> int:
        with self._lock:
            return self._lane(model).memory

    def admit(self, background: bool) -> bool:
        """Take a place, until `leave`. False if the queue was full: then only the cache may answer."""
        with self._lock:
            self._require_open()
            self._admitted[background] += 1
            return self._admitted[background] <= self.settings.queue_size

    def busy(self) -> Busy:
        return Busy("busy", count=self.settings.queue_size)

    def has_cached(self, utterances: Sequence[Utterance]) -> bool:
        return all(self._cache.get(key_of(each)) for each in utterances if each.segment.runs)

    def leave(self, background: bool, tasks: list[LaneTask]) -> None:
        """End a request. Work that nobody else wants stops."""
        with self._lock:
            self._admitted[background] -= 1
            for task in tasks:
                task.readers -= 1
                if not task.readers and not task.done:
                    self._finish(task, Cancelled("cancelled"))
            self._news.notify_all()

    def submit(self, utterance: Utterance, background: bool, *, fresh: bool) -> LaneTask:
        """The task that makes an utterance: one under way, a finished one from the cache, or a new one."""
        keep = is_short(utterance) and not fresh
        task = LaneTask(key_of(utterance), background, keep, voice=utterance.voice)
        if phrase := self._ready_made(utterance, task):
            task.pieces, task.report = [phrase.samples], Report(list(phrase.warnings), list(phrase.words))
            task.done = task.cached = True
            return task
        with self._lock:
            self._require_open()
            if task.key not in self._under_way:
                lane = self._lane(utterance.voice.model)
                assert lane.engine
                task.begin, task.interrupt = partial(lane.engine.speak, utterance), Interrupt()
                lane.tasks.append(task)
            task = self._under_way.setdefault(task.key, task)
            task.readers += 1
            task.background &= background
            task.keep |= keep
            self._turn.notify_all()
        return task

    def run(self, model: Model, memory: int, steps: Generator[Step, None, Result]) -> Result:
        """Work other than speech, in a lane of its own: it takes turns, and its `memory` is in the budget."""
        results: list[Result] = []

        def keeping() -> Steps:
            results.append((yield from steps))

        with self._lock:
            self._require_open()
            task = self._task_for(keeping())
            self._open(task, Lane(model, None, memory, self._check, [task]))
        self._wait_out(task)
        return results[0]

    def measure_level(self, voice: Voice) -> None:
        """Now, so that the voice's first request does not speak twice."""
        with self._lock:
            self._require_open()
            lane = self._lane(voice.model)
            if not isinstance(lane.engine, Levelled):
                return
            lane.tasks.append(task := self._task_for(lane.engine.loudness(voice)))
        self._wait_out(task)

    def read(self, task: LaneTask, index: int, gave_up: Callable[[], bool]) -> Samples | None:
        """Wait for a task's piece of audio; None when there are no more."""
        with self._lock:
            task.awaited_at = min(task.awaited_at, time.monotonic())
            task.pieces_taken = max(task.pieces_taken, index)
            self._turn.notify_all()
            self._news.wait_for(lambda: index < len(task.pieces) or task.done or gave_up())
        if gave_up():
            raise Cancelled("cancelled")
        if index < len(task.pieces):
            return task.pieces[index]
        if task.error:
            raise task.error.anew() from task.error.__cause__
        return None

    def close(self) -> None:
        with self._lock:
            self.closed = True
            for task in list(self._under_way.values()):
                self._finish(task, Cancelled("stopping"))
            self._turn.notify_all()
            self._news.wait_for(lambda: not self._lanes)

    def _task_for(self, steps: Generator[Step, None, Any]) -> LaneTask:
        task = LaneTask(f"work {id(steps)}", background=False, keep=False, readers=1, interrupt=Interrupt())
        task.begin = lambda _: steps
        self._under_way[task.key] = task
        return task

    def _wait_out(self, task: LaneTask) -> None:
        def cancel() -> None:
            with self._lock:
                self._finish(task, Cancelled("cancelled"))

        try:
            with on_cancel(cancel):
                self.read(task, 0, lambda: False)
        finally:
            cancel()

    def _ready_made(self, utterance: Utterance, task: LaneTask) -> Phrase | None:
        segment, model = utterance.segment, utterance.voice.model
        if not segment.runs:
            return Phrase(np.zeros(round(segment.pause * model.sample_rate), np.float32), ())
        return self._cache.get(task.key) if task.keep and task.key not in self._under_way else None

    def _require_open(self) -> None:
        if self.closed:
            raise Unavailable("stopping")

    def _finish(self, task: LaneTask, error: SpeechError | None) -> None:
        if not task.done:
            task.done, task.error = True, error
            del self._under_way[task.key]
            if error and task.interrupt:
                task.interrupt.fire()
            self._turn.notify_all()
            self._news.notify_all()

    def _lane(self, model: Model) -> Lane:
        if model not in self._lanes:
            engine = make_engine(model, self.settings)
            lane = Lane(model, engine, engine.memory, self._check)
            if self._in_pairs:
                lane.pair_up(self.budget)
            self._open(model, lane)
        return self._lanes[model]

    def _open(self, key: Model | LaneTask, lane: Lane) -> None:
        if not self._lanes:
            atexit.register(self.close)  # Python must not end while onnxruntime is running a graph
        for _ in range(lane.workers):
            threading.Thread(target=self._work, args=(key, lane), name=lane.model.name, daemon=True).start()
        self._lanes[key] = lane  # only now, for a thread may fail to start; each first waits for the lock

    def _work(self, key: Model | LaneTask, lane: Lane) -> None:
        while queued := self._wait_for_turn(key, lane):
            task = queued[0]
            outcome = lane.advance(task, queued)
            if outcome is None and task.keep and not (task.voice and task.voice.is_removed):
                with surviving("Caching a phrase"):
                    self._cache.put(task.key, task.phrase())
            with self._lock:
                lane.charged, lane.used_at = lane.charge(), time.monotonic()
                if outcome is None or isinstance(outcome, SpeechError):
                    self._finish(task, outcome)
                elif outcome.samples is not None and len(outcome.samples):
                    self._hand_over(task, outcome.samples)
                lane.running.remove(task)
                lane.midway = not task.done or bool(lane.running)
                self._turn.notify_all()
            del task, queued, outcome  # an idle lane keeps nobody's text or audio

    def _hand_over(self, task: LaneTask, samples: Samples) -> None:
        """Leave a waiting listener a core for a moment, to send the audio before the next step takes all."""
        task.pieces.append(samples)
        self._news.notify_all()
        if task.awaited_at < math.inf and not task.background:
            self._turn.wait_for(lambda: task.pieces_taken == len(task.pieces), HANDOVER_SECONDS)

    def _wait_for_turn(self, key: Model | LaneTask, lane: Lane) -> list[LaneTask]:
        """The lane's waiting tasks, once the first may take a step. Empty when the lane has retired."""
        with self._lock:
            while self._lanes.get(key) is lane:
                self._clear_finished(lane)
                if (waiting := lane.waiting()) and self._claim_turn(lane):
                    lane.running.add(waiting[0])
                    return waiting
                if not lane.tasks and self._may_retire(lane):
                    self._retire(key)
                else:
                    self._turn.wait(IDLE_CHECK_SECONDS)
            return []

    def _retire(self, key: Model | LaneTask) -> None:
        self._lanes.pop(key).unload()
        if not self._lanes:
            atexit.unregister(self.close)
        self._turn.notify_all()
        self._news.notify_all()

    def _clear_finished(self, lane: Lane) -> None:
        for task in [task for task in lane.tasks if task.done and task not in lane.running]:
            lane.tasks.remove(task)
            if task.steps:
                with surviving("Ending a sentence"):
                    task.steps.close()
            lane.midway = lane.midway and bool(lane.tasks)
            self._turn.notify_all()

    def _may_retire(self, lane: Lane) -> bool:
        timeout = math.inf if self.settings.warm else self.settings.idle_seconds or math.inf
        now = time.monotonic()
        if self.closed or not lane.engine or now - lane.used_at > timeout:
            return True
        if now - lane.looked_at < IDLE_CHECK_SECONDS:  # idle lanes wake at every step of the others
            return False
        lane.looked_at = now
        return not lane.model.is_current()

    def _claim_turn(self, lane: Lane) -> bool:
        seated = self._lanes_that_fit()

        def claim(other: Lane) -> tuple[bool, float]:
            # No lane saves up time while it is idle.
            return other.next_task.background, max(other.charge(), self._clock)

        if lane not in seated or claim(lane) > min(map(claim, seated)):
            return False
        lane.charged = self._clock = max(lane.charge(), self._clock)
        lane.loaded = lane.midway = True
        lane.used_at = time.monotonic()
        self._keep_to_budget()
        return True

    def _keep_to_budget(self) -> None:
        """Unload models at rest, longest unused first."""
        for lane in sorted(self._lanes.values(), key=lambda lane: (bool(lane.tasks), lane.used_at)):
            if lane.loaded and not lane.midway and sum(self.loaded().values()) > self.budget:
                lane.unload()

    def _lanes_that_fit(self) -> list[Lane]:
        """The busy lanes that may be loaded together: those midway, then others while there is room."""
        seated: list[Lane] = []
        busy = [lane for lane in self._lanes.values() if lane.tasks]
        for lane in sorted(busy, key=lambda lane: (not lane.midway, lane.next_task.rank)):
            if seated and not lane.midway and sum(each.memory for each in (*seated, lane)) > self.budget:
                break
            seated.append(lane)
        return seated
