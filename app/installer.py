"""A server's installs: one at a time, each in a subprocess, with progress for the terminal and the page."""

import json
import logging
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, replace

from ..export.install import first_start, progress, store, workspace
from ..export.install.progress import megabytes
from ..runtime import catalogue
from ..runtime.errors import BadInput, Busy, SpeechError
from ..runtime.models import MANIFEST
from ..runtime.settings import Settings
from ..runtime.system import machine

JOB_MODULE = store.__name__.replace("store", "job")
MAX_JOBS = 32
UNDER_WAY = ("queued", "running")

log = logging.getLogger("cosyvoice_lite.installer")


@dataclass(frozen=True)
class Job:
    name: str
    state: str = "queued"  # then "running", and "done" or "failed"; or "offered", if it is left to the user
    message: str = ""
    done: int = 0
    total: int = 0


class Installer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._jobs: dict[str, Job] = {}
        self._unasked: set[str] = set()  # the first start's
        self._lock = threading.RLock()
        self._worker: threading.Thread | None = None
        self._child: subprocess.Popen[str] | None = None
        self._closed = False

    @property
    def busy(self) -> bool:
        return any(job.state in UNDER_WAY for job in self.jobs())

    def jobs(self) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if not self._overtaken(job)]

    def first_start(self) -> None:
        """With no models, get a small voice and then a large model; or what an earlier start did not."""
        models = self._settings.models
        workspace.tidy(models)  # first, for this may put back a model whose replacement was interrupted
        if self._settings.offline:
            if first_start.owed(models) == list(first_start.FIRST_MODELS):
                log.warning(
                    "With --offline, no model is fetched. Run: cosyvoice-lite models add NAME --from DIR"
                )
            return
        try:
            names = first_start.begin(models)
        except (SpeechError, OSError) as error:
            message = f"Cannot write to {models} ({error}). Choose another folder with --models."
            for name in first_start.owed(models):
                self._finish(Job(name, "failed", message))
            return
        with self._lock:
            self._unasked.update(names)
            for name in names:
                self._queue(name)

    def add(self, name: str) -> None:
        store.model_folder(self._settings.models, name)
        name = catalogue.find(name).name
        if self._settings.offline:
            raise BadInput(
                f"This server is --offline, so it downloads nothing. On its machine, run:"
                f" cosyvoice-lite models add {name}"
            )
        with self._lock:
            self._unasked.discard(name)
            self._queue(name)

    def close(self) -> None:
        """Stop the install under way. What it has downloaded is kept for the next."""
        with self._lock:
            self._closed = True
            worker = self._worker
            if self._child:
                self._child.kill()
        if worker:
            worker.join()

    def _queue(self, name: str) -> None:
        if self._closed or (name in self._jobs and self._jobs[name].state in UNDER_WAY):
            return
        self._jobs.pop(name, None)
        if len(self._jobs) >= MAX_JOBS:
            if not (ended := [job.name for job in self._jobs.values() if job.state not in UNDER_WAY]):
                raise Busy(f"{MAX_JOBS} installs are waiting already.")
            del self._jobs[ended[0]]
        self._jobs[name] = Job(name)
        if self._worker is None:
            self._worker = threading.Thread(target=self._work, name="installer", daemon=True)
            self._worker.start()

    def _overtaken(self, job: Job) -> bool:
        """Whether the user has since installed by other means what the first start could not."""
        unmet = job.state in ("failed", "offered") and job.name in self._unasked
        return unmet and (self._settings.models / job.name / MANIFEST).exists()

    def _work(self) -> None:
        while job := self._next():
            try:
                self._finish(self._attempt(job))
            except (SpeechError, OSError, ValueError) as error:
                self._finish(Job(job.name, "failed", str(error)))

    def _next(self) -> Job | None:
        with self._lock:
            queued = [job for job in self._jobs.values() if job.state == "queued"]
            if self._closed or not queued:
                self._worker = None
                return None
            return self._update(replace(queued[0], state="running", message="Starting"))

    def _attempt(self, job: Job) -> Job:
        if job.name == first_start.FIRST_EXPORT and job.name in self._unasked and (cause := self._obstacle()):
            return Job(
                job.name,
                "offered",
                f"{cause} To install it all the same: cosyvoice-lite models add {job.name} (with --from DIR"
                " if you have its files). A model folder exported on another machine can be copied here too.",
            )
        ended = self._run(job)
        if ended.state == "done" and job.name in self._unasked:
            with suppress(SpeechError, OSError):
                first_start.settle(self._settings.models, job.name)
        return ended

    def _obstacle(self) -> str:
        """Why a first start should not export its large model unasked; empty if it should."""
        if not machine.is_x86():
            return f"{first_start.FIRST_EXPORT} is installed unasked only on x86-64."
        if (free := machine.free_memory()) < first_start.EXPORT_MEMORY:
            wanted = megabytes(first_start.EXPORT_MEMORY)
            return f"Exporting needs {wanted} of memory, and {megabytes(free)} is free."
        models = self._settings.models
        needed = first_start.EXPORT_DISK - workspace.Workspace(models / first_start.FIRST_EXPORT).downloaded()
        if (free := shutil.disk_usage(models).free) < needed:
            return f"Exporting needs {megabytes(needed)} of disk, and {megabytes(free)} is free in {models}."
        return ""

    def _run(self, job: Job) -> Job:
        existing = "keep" if job.name in self._unasked else "replace"  # a replica may get there first
        with self._lock:
            if self._closed:
                return Job(job.name, "failed", "The server stopped.")
            child = self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", JOB_MODULE, str(self._settings.models), job.name, existing],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,  # Ctrl-C is the server's to handle
            )
        show, error = progress.terminal(), ""
        with child:
            for line in child.stdout or ():
                report = json.loads(line)
                if not (error := report.get("error", "")):
                    job = self._update(replace(job, **report))
                    show(job.message, job.done, job.total)
            child.wait()  # before its standard input is closed, which would kill it
        if child.returncode == 0:
            return Job(job.name, "done", "Installed.")
        return Job(job.name, "failed", error or self._death(job.name, child.returncode))

    def _death(self, name: str, status: int) -> str:
        if self._closed:
            return "The server stopped."
        cause = f"ended with status {status}"
        if status == -signal.SIGKILL:
            cause = "was killed, most likely for want of memory"
        return (
            f"The install {cause}. Stop the server and run `cosyvoice-lite models add {name}`,"
            f" or do that on another machine and copy the model's folder into {self._settings.models}."
        )

    def _update(self, job: Job) -> Job:
        with self._lock:
            self._jobs[job.name] = job
        return job

    def _finish(self, job: Job) -> None:
        if job.state == "done":
            log.info("%s is installed.", job.name)
        elif not self._closed:
            log.warning("%s is not installed. %s", job.name, job.message)
        self._update(job)
