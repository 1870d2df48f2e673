"""Jobs: batches that a server speaks in the background, one at a time among all that share the data."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from filelock import FileLock, Timeout

from ...runtime import Synthesizer
from ...runtime.errors import BadInput, Cancelled, DiskFull, NotFound
from ...runtime.messages import Message, message_of
from ...runtime.system.files import atomic_write, replace
from ...runtime.system.machine import MB
from ...runtime.threads import check_cancelled
from ...runtime.voices.selection import nothing_to_speak_with
from ..batch.batch import Batch
from ..batch.options import BatchOptions
from ..batch.rows import check_defaults
from ..failures import explain
from .job_store import Job, JobStore, Remark
from .outline import Outline, limited, outline
from .runner import Runner, Task

MAX_JOBS = 100
MAX_REMARKS = 20  # of a job's failures, and of its warnings
TOLD = ("row_error", "row_warning", "voice_given", "voice_shared", "pages_scanned", "equations_skipped")
MAX_CRASHES = 3  # a job that runs the server out of memory must not do so for ever
SAVE_SECONDS = 1.0  # between writes of a running job's record, which also show whether it was cancelled
MEASURE_SECONDS = 5.0  # between counts of its bytes, and longer where a count takes long

log = logging.getLogger("cosyvoice_lite.jobs")


class Jobs:
    def __init__(self, synthesizer: Synthesizer, runner: Runner) -> None:
        self._synthesizer, self._settings, self._runner = synthesizer, synthesizer.settings, runner
        self.store = JobStore(self._settings.data / "jobs")
        self._task: Task | None = None  # the latest
        self._closed = False
        self._starting = threading.RLock()
        self._reading = threading.Lock()  # a book takes memory, and a core

    def outline(self, file: Path, options: BatchOptions) -> Outline:
        with self._reading:
            return outline(file, options, self._synthesizer)

    def add(self, file: Path, options: BatchOptions) -> Job:
        found = self.outline(file, options)
        if not self._synthesizer.voices():
            raise nothing_to_speak_with(self._synthesizer.models)
        check_defaults(self._synthesizer, options, *options.parts().values())
        with self.store.locked():
            self._check_room(found.expected_bytes)
            job = self.store.add(file, options, len(found.chapters), found.expected_bytes, found.voices)
        self.wake()
        return job

    def cancel(self, id: str) -> Job:
        with self.store.changing(id) as job:
            job.state = "cancelled" if job.active else job.state
        self._stop(id)
        return job

    def resume(self, id: str, *, even_if_done: bool = False, skip_failed: bool = False) -> Job:
        with self.store.changing(id) as job:
            if job.state in ("cancelled", "failed") or (even_if_done and job.state == "done"):
                if not self.store.can_mend(job):
                    raise BadInput("job_not_mendable")
                job.state, job.errors, job.failed, job.crashes = "queued", [], 0, 0
                job.order = job.order.but(skip_failed=skip_failed or job.order.skip_failed)
        self.wake()
        return job

    def delete(self, id: str) -> None:
        self.store.delete(id)
        self._stop(id)

    def wake(self) -> None:
        """Start the oldest job that waits, whoever queued it, unless one is under way here."""
        with self._starting, suppress(Cancelled):
            if self._closed or (self._task and self._task.active) or not self.store.path.exists():
                return
            self.store.sweep()
            if job := next((job for job in self.store.jobs() if job.active), None):
                self._task = task = Task(job.id, "job")
                self._runner.start(task, partial(self._work, task))
                task.outcome.add_done_callback(lambda _: None if task.state == "failed" else self.wake())

    def close(self) -> None:
        """A job under way goes back to the queue, for the next start."""
        with self._starting:
            self._closed = True
        if self._task:
            self._task.cancel()

    def _stop(self, id: str) -> None:
        if (task := self._task) and task.name == id:
            task.cancel()

    def _work(self, task: Task) -> None:
        # The job may have been deleted, or another server may be at work.
        with suppress(NotFound, Timeout), FileLock(self.store.path / "running.lock", timeout=SAVE_SECONDS):
            job, failure = self.store.get(task.name), None
            try:
                if not (job := self._claim(job.id)).active:
                    return
                job.result = self._speak(job, task)
            except Exception as error:
                failure = explain(error)
            with self._recording(job) as stored:
                if not failure:  # even if it was cancelled at the last moment
                    is_done = not job.failed or (job.result and job.order.skip_failed)
                    stored.state, stored.result = "done" if is_done else "failed", job.result or stored.result
                elif stored.active and (isinstance(failure, Cancelled) or self._synthesizer.scheduler.closed):
                    stored.state, self._closed = "queued", self._closed or self._synthesizer.scheduler.closed
                elif stored.active:
                    stored.state, stored.errors = "failed", [Remark.of(message_of(failure)), *job.errors]
                stored.bytes = self.store.measure(job.id)
            log.info("A job is %s: %d of %d rows are done.", stored.state, stored.done, stored.count)

    def _claim(self, id: str) -> Job:
        with self.store.changing(id) as job:
            job.crashes += job.state == "running"  # whoever ran it would still hold the lock
            if job.active and job.crashes > MAX_CRASHES:
                job.state, job.errors = "failed", [Remark.of(Message("job_crashed"))]
            elif job.active:
                job.state, job.errors, job.warnings, job.failed = "running", [], [], 0
                job.changes = 0
        return job

    def _speak(self, job: Job, task: Task) -> str:
        """The name to download its result by; empty if failed rows left nothing to download."""
        saved_at, measured_at = 0.0, time.monotonic()

        def notify(message: Message) -> None:
            remarks = job.errors if message.code == "row_error" else job.warnings
            job.failed += remarks is job.errors
            if message.code in TOLD and len(remarks) < MAX_REMARKS:
                remarks.append(Remark.of_row(message))

        def progress(step: Message, done: int, total: int) -> None:
            nonlocal saved_at, measured_at
            task.report(step, done, total)
            job.progress, earlier = round(done / max(total, 1), 3), job.done
            job.voices = list(batch.voices)
            job.done = max(step.values["done"] - job.failed, 0)
            if time.monotonic() - saved_at > SAVE_SECONDS or job.done != earlier:
                try:
                    with self._recording(job) as stored:
                        if stored.state != "running":  # another server may have been told so
                            raise Cancelled("cancelled")
                except NotFound:
                    raise Cancelled("cancelled") from None
                saved_at = time.monotonic()
            if saved_at - measured_at >= MEASURE_SECONDS:
                self._check_share(job)
                measured_at = saved_at + MEASURE_SECONDS * 10 * (time.monotonic() - saved_at)

        screen = partial(limited, most=self._settings.max_job_text)
        with closing(Batch(self.store.source(job), self.store.work(job), job.order, notify, screen)) as batch:
            batch.run(self._synthesizer, progress)
            if not (files := batch.files()):
                return ""
            made = files[0] if len(files) == 1 else _zip(files, batch.output / f"{batch.file.stem}.zip")
        replace(made, self.store.result(job))
        return made.name

    @contextmanager
    def _recording(self, job: Job) -> Iterator[Job]:
        """The stored record, with the progress of the job under way if nobody has stopped that."""
        with self.store.changing(job.id) as stored:
            if stored.state != "queued":
                stored.crashes = 0 if job.done > stored.done else stored.crashes
                stored.progress, stored.done, stored.failed = job.progress, job.done, job.failed
                stored.errors, stored.warnings = list(job.errors), list(job.warnings)
                stored.voices = sorted({*stored.voices, *job.voices})
            yield stored

    def _check_share(self, job: Job) -> None:
        with self.store.changing(job.id) as stored:
            stored.bytes = self.store.measure(job.id)
        if sum(each.bytes for each in self.store.jobs()) > (limit := self._settings.jobs_disk_mb * MB):
            raise DiskFull("jobs_full", limit_bytes=limit)

    def _check_room(self, needed: int) -> None:
        """Jobs that are still to be spoken count as large as they will be."""
        jobs = self.store.jobs()
        if len(jobs) >= MAX_JOBS:
            raise BadInput("jobs_many", most=MAX_JOBS)
        promised = sum(max(job.expected_bytes - job.bytes, 0) for job in jobs if job.active)
        share = self._settings.jobs_disk_mb * MB - sum(job.bytes for job in jobs)
        free = max(min(share, shutil.disk_usage(self.store.path).free) - promised, 0)
        if needed > free:
            raise DiskFull("job_no_room", needed_bytes=needed, free_bytes=free)


def _zip(files: list[Path], target: Path) -> Path:
    """Not compressed: audio gains little by it, and the cores have better things to do."""
    with atomic_write(target) as file, ZipFile(file, "w", strict_timestamps=False) as archive:
        for path in files:
            check_cancelled()
            archive.write(path, path.relative_to(target.parent))
    return target
