"""The one record of long work, and what runs it: each kind a task at a time, oldest first."""

import threading
import uuid
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

from ...runtime.errors import Busy, Cancelled
from ...runtime.messages import Message, message_of
from ...runtime.threads import Cancellation
from ..failures import explain

MAX_TASKS = 32  # of one kind, under way


@dataclass(eq=False)
class Task:
    name: str
    kind: str  # "model", "cloning" (its graphs), "job", "clone", "design" or "mix"
    state: str = "queued"  # then "running", and "done", "failed" or "cancelled"
    step: Message = field(default_factory=lambda: Message("queued"))  # or why it failed
    done: int = 0
    total: int = 0
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    cancellation: Cancellation = field(default_factory=Cancellation)
    outcome: Future[Any] = field(default_factory=Future)

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    def report(self, step: Message, done: int = 0, total: int = 0) -> None:
        """Its `Progress`."""
        self.step, self.done, self.total = step, done, total

    def end(self, state: str, why: Message) -> None:
        self.report(why)
        self.state = state

    def cancel(self) -> None:
        self.cancellation.cancel()
        if self.state == "queued":
            self.end("cancelled", Message("cancelled"))


class Runner:
    def __init__(self) -> None:
        self._queues: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1, "task"))
        self._tasks: list[Task] = []
        self._lock = threading.Lock()
        self.closed = False

    def start(self, task: Task, work: Callable[[], object]) -> Task:
        """`work` runs under the task's cancellation, and its result becomes the task's outcome."""
        with self._lock:
            if self.closed:
                raise Cancelled("stopping")
            self._tasks = [each for each in self._tasks if each.active]
            if sum(each.kind == task.kind for each in self._tasks) >= MAX_TASKS:
                raise Busy("too_many_tasks", most=MAX_TASKS)
            self._tasks.append(task)
            task.outcome = self._queues[task.kind].submit(copy_context().run, _run, task, work)
        return task

    def close(self) -> None:
        """Cancel every task, and wait for it to stop."""
        with self._lock:
            self.closed = True
        for task in self._tasks:
            task.cancel()
        wait([task.outcome for task in self._tasks])


def _run(task: Task, work: Callable[[], object]) -> object:
    task.state, task.step = "running", Message("starting")
    try:
        result = task.cancellation.run(work)
    except Exception as error:
        failure = explain(error)
        task.end("cancelled" if task.cancellation.is_set else "failed", message_of(failure))
        raise failure from None
    if task.active:  # else its work has said how it ended
        task.state = "done"
    return result
