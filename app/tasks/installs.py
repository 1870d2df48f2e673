"""A server's installs, each in a subprocess: one model at a time, and cloning graphs beside it."""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path

from ...export.install import child, cloning, first_start, store, workspace
from ...export.install.models import check_memory
from ...runtime import catalogue
from ...runtime.engines.family import Graphs
from ...runtime.errors import BadInput, Busy, Cancelled, NotFound, SpeechError, Unavailable
from ...runtime.messages import Message, language, noted
from ...runtime.model import MANIFEST
from ...runtime.settings import Settings
from ...runtime.threads import check_cancelled, on_cancel
from .. import terminal
from .runner import MAX_TASKS, Runner, Task

POLL_SECONDS = 0.1

KILLED = -9  # the status of a process that the system ended for its memory

log = logging.getLogger("cosyvoice_lite.installer")


class Installing(Unavailable):
    code = "installing"
    retry_after = 5  # seconds


class Installer:
    """Besides a task's usual states, an install may be "offered": a first start has left it to the user."""

    def __init__(self, settings: Settings, runner: Runner) -> None:
        self._settings, self._runner = settings, runner
        self._tasks: dict[str, Task] = {}  # the latest of each name
        self._editions: dict[str, int | None] = {}  # of what each was to replace
        self._unasked: set[str] = set()  # the first start's
        self._awaited: set[str] = set()  # callers were told to come back for these
        self._lock = threading.RLock()

    @property
    def busy(self) -> bool:
        """Whether a model is on its way."""
        return any(task.active and task.kind == "model" for task in self.tasks())

    def tasks(self) -> list[Task]:
        with self._lock:
            self._tasks = {name: task for name, task in self._tasks.items() if not self._is_obsolete(task)}
            return list(self._tasks.values())

    def news(self) -> list[Message]:
        """A sentence about each install under way."""
        return [_describe(task) for task in self.tasks() if task.active]

    def first_start(self) -> None:
        """With no models, get live voices and then a large model; or what an earlier start did not."""
        models = self._settings.models
        workspace.tidy(models)  # first, for this may put back a model whose replacement was interrupted
        if self._settings.offline:
            if first_start.is_due(models):
                log.warning(
                    "With --offline, no model is fetched. Run: cosyvoice-lite models add NAME --from DIR"
                )
            return
        try:
            names = first_start.begin(self._settings)
        except (SpeechError, OSError) as error:
            log.warning("%s", cause := Message("unwritable", folder=models, cause=error))
            self._tasks |= {
                name: Task(name, "model", "failed", cause) for name in first_start.pending(self._settings)
            }
            return
        self._unasked.update(names)
        for name in names:
            self._start(name, "model")

    def add(self, name: str) -> None:
        """A model of the catalogue, or FAMILY-cloning."""
        store.model_folder(self._settings.models, name)
        entry = None if name in cloning.all_graphs() else catalogue.find(name)
        name = entry.name if entry else name
        if self._settings.offline:
            raise BadInput("offline_server", line=f"models add {name}" if entry else "voices add NAME CLIP")
        if entry:
            check_memory(entry)
        self._unasked.discard(name)
        self._start(name, "model" if entry else "cloning")

    def cloning_graphs(self, graphs: Graphs, wait_seconds: float = 5.0) -> Path:
        """Their folder. If they take longer than this to fetch, `Installing` says how far they have come."""
        folder, deadline = self._settings.models / graphs.folder, time.monotonic() + wait_seconds
        if self._settings.offline or cloning.has_graphs(folder, graphs):
            return cloning.cloning_graphs(graphs, self._settings)
        name = next(name for name, each in cloning.all_graphs().items() if each == graphs)
        # A caller who has come back hears of a failure. The one after that tries again.
        task = self._tasks.get(name)
        if not (task and task.state == "failed" and name in self._awaited):
            task = self._start(name, "cloning")
        self._awaited.discard(name)
        while task.active:
            check_cancelled()
            if time.monotonic() >= deadline:
                self._awaited.add(name)
                raise Installing("first_clone", more=_describe(task))
            wait([task.outcome], POLL_SECONDS)
        if task.state != "done":
            raise (Unavailable if task.state == "failed" else Cancelled)(task.step)
        return folder

    def cancel(self, name: str) -> None:
        """Stop an install, or clear one that has ended, and delete its partial files. Models stay."""
        with self._lock:
            if not (task := self._tasks.pop(name, None)):
                raise NotFound("no_install", name=name[:80], field="name")
        task.cancel()
        if task.active:
            wait([task.outcome])
        graphs = cloning.all_graphs().get(name)
        with suppress(Busy, OSError):  # another server's install of it goes on
            workspace.abandon(self._settings.models / (graphs.folder if graphs else name))
        if task.state != "failed":  # the user does not want it, so no start fetches it again
            self._mark_done(name)

    def _start(self, name: str, kind: str) -> Task:
        with self._lock:
            if not (name in self._tasks and self._tasks[name].active):
                self._editions[name] = None if name in self._unasked else self._edition(name)
                task = Task(name, kind)
                self._runner.start(task, lambda: self._install(task))
                for old in [
                    name,
                    *[old for old, each in self._tasks.items() if not each.active][:-MAX_TASKS],
                ]:
                    self._tasks.pop(old, None)
                self._tasks[name] = task
            return self._tasks[name]

    def _install(self, task: Task) -> None:
        language.set("en")  # of the log
        unasked = task.name in self._unasked
        if obstacle := unasked and first_start.obstacle(self._settings.models, task.name):
            state, why = "offered", obstacle
        elif failure := self._in_subprocess(task, "keep" if unasked else "replace"):  # a replica may be first
            state, why = "failed", failure
        else:
            state, why = "done", Message("installed")
        if state == "done":
            log.info("%s is installed.", task.name)
            if unasked:
                self._mark_done(task.name)
        else:
            log.warning("%s is not installed. %s", task.name, why)
        task.end(state, why)

    def _in_subprocess(self, task: Task, existing: str) -> Message | None:
        """Why it failed, if it did."""
        models, show, failure = self._settings.models, terminal.progress(), None
        with (
            subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    child.__name__,
                    str(models),
                    task.name,
                    existing,
                    str(os.getpid()),
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is the server's to handle
            ) as process,
            on_cancel(process.kill),
        ):
            for note, *counts in map(json.loads, process.stdout or ()):
                if counts:
                    task.report(noted(note), *counts)
                    show(task.step, *counts)
                else:
                    failure = noted(note)
            status = process.wait()
        if failure or status == 0:
            return failure
        check_cancelled()
        cause = Message("out_of_memory") if status == KILLED else Message("crashed", status=status)
        return cause.then(
            *[Message("install_elsewhere", name=task.name, folder=models)] * (task.kind == "model")
        )

    def _mark_done(self, name: str) -> None:
        with suppress(SpeechError, OSError):
            first_start.mark_done(self._settings, name)

    def _is_obsolete(self, task: Task) -> bool:
        """Whether the user has since installed by other means what this could not."""
        gave_up = task.state in ("failed", "offered")
        return gave_up and self._edition(task.name) not in (None, self._editions.get(task.name))

    def _edition(self, name: str) -> int | None:
        """Tells one installed copy of a model, or of cloning graphs, from the next."""
        models = self._settings.models
        if graphs := cloning.all_graphs().get(name):
            return 0 if cloning.has_graphs(models / graphs.folder, graphs) else None
        with suppress(OSError):
            return (models / name / MANIFEST).stat().st_mtime_ns
        return None


def _describe(task: Task) -> Message:
    if task.state == "queued":
        return Message("install_waits", name=task.name)
    return Message(
        "install_step", name=task.name, step=task.step, percent=100 * task.done // (task.total or 1)
    )
