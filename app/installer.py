"""A server's installs, each in a subprocess: one model at a time, and cloning graphs beside it."""

import json
import logging
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..export.install import cloning, first_start, progress, store, workspace
from ..export.install.messages import message
from ..export.install.models import check_memory
from ..runtime import catalogue
from ..runtime.engines.family import Graphs
from ..runtime.errors import BadInput, Busy, Cancelled, NotFound, SpeechError, Unavailable
from ..runtime.messages import Message, Value, message_of
from ..runtime.models import MANIFEST
from ..runtime.settings import Settings

JOB_MODULE = store.__name__.replace("store", "job")
MAX_JOBS = 32
UNDER_WAY = ("queued", "running")

log = logging.getLogger("cosyvoice_lite.installer")


class Installing(Unavailable):
    code = "installing"
    retry_after = 5  # seconds


@dataclass(frozen=True)
class Job:
    name: str
    state: str = "queued"  # then "running", and "done" or "failed"; or "offered", if it is left to the user
    message: str = ""
    done: int = 0
    total: int = 0
    kind: str = "model"  # or "cloning"
    code: str = "queued"  # with `values`, the message for a page to word: see export/install/messages.py
    values: Mapping[str, Value] = field(default_factory=dict)
    id: str = field(default_factory=lambda: uuid.uuid4().hex, compare=False)  # of this attempt

    def become(self, state: str, what: Message) -> "Job":
        return replace(
            self, state=state, message=str(what), done=0, total=0, code=what.code, values=what.values
        )

    def describe(self) -> str:
        """A sentence about one that is under way."""
        if self.state == "queued":
            return f"{self.name} is waiting to be installed."
        share = f" ({100 * self.done // self.total}%)" if self.total else ""
        return f"Installing {self.name}: {self.message.rstrip('.') or 'starting'}{share}."


class Installer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._jobs: dict[str, Job] = {}
        self._editions: dict[str, int | None] = {}  # of what each job was to replace
        self._unasked: set[str] = set()  # the first start's
        self._awaited: set[str] = set()  # callers were told to come back for these
        self._cancelled: set[str] = set()  # and still running
        self._changed = threading.Condition()
        self._children: dict[str, subprocess.Popen[str]] = {}
        self._closed = False

    @property
    def busy(self) -> bool:
        """Whether a model is on its way."""
        return any(job.state in UNDER_WAY and job.kind == "model" for job in self.jobs())

    def jobs(self) -> list[Job]:
        with self._changed:
            self._jobs = {name: job for name, job in self._jobs.items() if not self._overtaken(job)}
            return list(self._jobs.values())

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
            cause = message("unwritable", folder=str(models), cause=str(error))
            for name in first_start.owed(self._settings):
                self._finish(Job(name).become("failed", cause))
            return
        with self._changed:
            self._unasked.update(names)
            for name in names:
                self._queue(Job(name))

    def add(self, name: str) -> None:
        """A model of the catalogue, or FAMILY-cloning."""
        store.model_folder(self._settings.models, name)
        entry = None if name in cloning.all_graphs() else catalogue.find(name)
        job = Job(entry.name) if entry else Job(name, kind="cloning")
        if self._settings.offline:
            command = f"models add {job.name}" if entry else "voices add NAME CLIP"
            raise BadInput(
                Message(
                    "This server is --offline, so it downloads nothing."
                    f" On its machine, run: cosyvoice-lite {command}",
                    "offline_server",
                )
            )
        if entry:
            check_memory(entry)
        with self._changed:
            self._unasked.discard(job.name)
            self._queue(job)

    def cloning_graphs(self, graphs: Graphs, wait_seconds: float = 5.0) -> Path:
        """Their folder. If they take longer than this to fetch, `Installing` says how far they have come."""
        folder = self._settings.models / graphs.folder
        if self._settings.offline or cloning.has_graphs(folder, graphs):
            return cloning.cloning_graphs(graphs, self._settings)
        name = next(name for name, each in cloning.all_graphs().items() if each == graphs)
        with self._changed:
            # A caller who has come back hears of a failure. The one after that tries again.
            if not (name in self._awaited and self._state(name) == "failed"):
                self._queue(Job(name, kind="cloning"))
            self._awaited.discard(name)
            self._changed.wait_for(
                lambda: self._closed or self._state(name) not in UNDER_WAY,
                min(wait_seconds, threading.TIMEOUT_MAX),
            )
            if self._closed or not (job := self._jobs.get(name)):
                raise Cancelled(message("stopped") if self._closed else f"Installing {name} was cancelled.")
            if job.state in UNDER_WAY:
                self._awaited.add(name)
                raise Installing(
                    Message(
                        f"The first clone needs a download. {job.describe()} Try again afterwards.",
                        "first_clone",
                    )
                )
            if job.state == "failed":
                raise Unavailable(Message(job.message, job.code, **job.values))
        return folder

    def cancel(self, name: str) -> None:
        """Stop an install, or clear one that has ended, and delete its partial files. Models stay."""
        models = self._settings.models
        with self._changed:
            if not (job := self._jobs.get(name)):
                raise NotFound(f"No install of {name[:80]!r} is listed.", field="name")
            if job.state == "running":
                self._cancelled.add(name)
                if child := self._children.get(name):
                    child.kill()
                self._changed.wait_for(lambda: name not in self._cancelled)
            else:
                del self._jobs[name]
                self._changed.notify_all()
        graphs = cloning.all_graphs().get(name)
        with suppress(Busy, OSError):  # another server's install of it goes on
            workspace.abandon(models / (graphs.folder if graphs else name))
        if job.state != "failed":  # the user does not want it, so no start fetches it again
            with suppress(SpeechError, OSError):
                first_start.settle(self._settings, name)

    def close(self) -> None:
        """Stop the installs under way. What they have downloaded is kept for the next."""
        with self._changed:
            self._closed = True
            for child in self._children.values():
                child.kill()
            self._changed.notify_all()
            self._changed.wait_for(lambda: all(job.state != "running" for job in self._jobs.values()))

    def _state(self, name: str) -> str:
        return self._jobs[name].state if name in self._jobs else ""

    def _overtaken(self, job: Job) -> bool:
        """Whether the user has since installed by other means what this job could not."""
        if job.state not in ("failed", "offered"):
            return False
        return self._edition(job.name) not in (None, self._editions.get(job.name))

    def _edition(self, name: str) -> int | None:
        """Tells one installed copy of a model, or of cloning graphs, from the next."""
        models = self._settings.models
        if graphs := cloning.all_graphs().get(name):
            return 0 if cloning.has_graphs(models / graphs.folder, graphs) else None
        with suppress(OSError):
            return (models / name / MANIFEST).stat().st_mtime_ns
        return None

    def _queue(self, job: Job) -> None:
        if self._closed or self._state(job.name) in UNDER_WAY:
            return
        self._jobs.pop(job.name, None)
        if len(self._jobs) >= MAX_JOBS:
            if not (ended := [name for name in self._jobs if self._state(name) not in UNDER_WAY]):
                raise Busy(f"{MAX_JOBS} installs are waiting already.")
            del self._jobs[ended[0]]
        self._jobs[job.name] = job
        self._editions[job.name] = None if job.name in self._unasked else self._edition(job.name)
        self._start_next(job.kind)

    def _start_next(self, kind: str) -> None:
        jobs = [job for job in self._jobs.values() if job.kind == kind and job.state in UNDER_WAY]
        if jobs and not self._closed and all(job.state == "queued" for job in jobs):
            job = self._jobs[jobs[0].name] = jobs[0].become("running", message("starting"))
            threading.Thread(target=self._work, args=(job,), name="installer", daemon=True).start()

    def _work(self, job: Job) -> None:
        models, unasked = self._settings.models, job.name in self._unasked
        try:
            obstacle = unasked and first_start.obstacle(models, job.name)
            job = job.become("offered", obstacle) if obstacle else self._run(job, unasked)
        except Exception as error:  # whatever it is, the job has to end
            job = job.become("failed", message_of(error))
        if unasked and job.state == "done":
            with suppress(SpeechError, OSError):
                first_start.settle(self._settings, job.name)
        self._finish(job)

    def _run(self, job: Job, unasked: bool) -> Job:
        existing = "keep" if unasked else "replace"  # a replica may get there first
        with self._changed:
            if self._closed or job.name in self._cancelled:
                return job.become("failed", message("stopped"))
            child = self._children[job.name] = subprocess.Popen(
                [sys.executable, "-P", "-m", JOB_MODULE, str(self._settings.models), job.name, existing],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,  # Ctrl-C is the server's to handle
            )
        show = progress.terminal()
        with child:
            for line in child.stdout or ():
                if (job := replace(job, **json.loads(line))).state == "running":
                    with self._changed:
                        self._jobs[job.name] = job
                    show(job.message, job.done, job.total)
            status = child.wait()  # before its standard input is closed, which would kill it
        if status == 0:
            return job.become("done", message("installed"))
        return job if job.state == "failed" else job.become("failed", self._death(job, status))

    def _death(self, job: Job, status: int) -> Message:
        if self._closed:
            return message("stopped")
        cause = message("out_of_memory") if status == -signal.SIGKILL else message("crashed", status=status)
        if job.kind != "model":
            return cause
        return cause.then(
            f"Stop the server and run `cosyvoice-lite models add {job.name}`,"
            f" or do that on another machine and copy the model's folder into {self._settings.models}."
        )

    def _finish(self, job: Job) -> None:
        with self._changed:
            self._children.pop(job.name, None)
            self._jobs[job.name] = job
            if job.name in self._cancelled:
                self._cancelled.remove(job.name)
                del self._jobs[job.name]
            elif job.state == "done":
                log.info("%s is installed.", job.name)
            elif not self._closed:
                log.warning("%s is not installed. %s", job.name, job.message)
            self._start_next(job.kind)
            self._changed.notify_all()
