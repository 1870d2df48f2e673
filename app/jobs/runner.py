"""Running the waiting jobs, oldest first and one at a time among all servers that share the folder."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from filelock import FileLock, Timeout

from ...runtime import Synthesizer
from ...runtime.errors import DiskFull, NotFound, SpeechError
from ...runtime.messages import Message, message_of
from ...runtime.system.machine import MB
from .attempt import Attempt
from .store import Job, Remark, Store

TICK_SECONDS = 1.0  # between looks at a running job's record
MEASURE_SECONDS = 5.0  # between counts of its bytes
MOST_CRASHES = 3  # a job that runs the server out of memory must not do so for ever

log = logging.getLogger("cosyvoice_lite.jobs")


class Runner:
    def __init__(
        self, store: Store, synthesizer: Synthesizer, explain: Callable[[Exception], SpeechError]
    ) -> None:
        self._store, self._synthesizer, self._explain = store, synthesizer, explain
        self._lock = threading.Lock()
        self._news = threading.Event()
        self._thread: threading.Thread | None = None
        self._closed = False

    def wake(self) -> None:
        """Look at the records now. There is a thread only while there is work."""
        with self._lock:
            self._news.set()
            if not self._thread and not self._stopping and self._store.path.exists():
                self._thread = threading.Thread(target=self._work, name="jobs", daemon=True)
                self._thread.start()

    def close(self) -> None:
        """A job under way goes back to the queue, for the next start."""
        with self._lock:
            self._closed, thread = True, self._thread
            self._news.set()
        if thread:
            thread.join()

    @property
    def _stopping(self) -> bool:
        return self._closed or self._synthesizer.scheduler.closed

    def _work(self) -> None:
        try:
            while self._has_work():
                try:
                    with FileLock(self._store.path / "running.lock", timeout=TICK_SECONDS):
                        self._run_next()
                except Timeout:  # another server is at work
                    continue
        except Exception as error:
            log.error("Jobs are paused: %s", self._explain(error))
            with self._lock:
                self._thread = None

    def _has_work(self) -> bool:
        self._store.sweep()
        with self._lock:
            if self._stopping or not any(job.active for job in self._store.jobs()):
                self._thread = None
            return self._thread is not None

    def _run_next(self) -> None:
        waiting = [job for job in self._store.jobs() if job.active]
        with suppress(NotFound):  # it was deleted
            if waiting and (job := self._claim(waiting[0].id)).state == "running":
                attempt = Attempt(job, self._store, self._synthesizer)
                with ThreadPoolExecutor(1, "job") as pool:
                    outcome = pool.submit(attempt.run)
                    outcome.add_done_callback(lambda _: self._news.set())
                    try:
                        stopped_by = self._watch(job, attempt, outcome)
                    finally:
                        attempt.cancel()
                self._conclude(job, attempt, outcome, stopped_by)

    def _claim(self, id: str) -> Job:
        with self._store.changing(id) as job:
            job.crashes += job.state == "running"  # whoever ran it would still hold the lock
            if job.active and job.crashes > MOST_CRASHES:
                reason = "The server went down again and again during this job. It may be short of memory."
                job.state, job.errors = "failed", [Remark.of(Message(reason, "job_crashed"))]
            elif job.active:
                job.state = "running"
        return job

    def _watch(self, job: Job, attempt: Attempt, outcome: Future[str]) -> SpeechError | None:
        """Record its progress until it ends or has to. Gives the failure that stops it, if one does."""
        measured_at = time.monotonic()
        while not (outcome.done() or self._stopping):
            self._news.wait(TICK_SECONDS)
            self._news.clear()
            size = None
            if time.monotonic() - measured_at >= MEASURE_SECONDS:
                size, measured_at = self._store.measure(job.id), time.monotonic()
            with self._store.changing(job.id) as stored:
                if stored.state != "running":
                    break
                attempt.copy_progress(stored)
                stored.bytes = size or stored.bytes
            megabytes = self._synthesizer.settings.jobs_disk_mb
            if size and sum(each.bytes for each in self._store.jobs()) > megabytes * MB:
                reason = f"Jobs have used up their {megabytes:,} MB. Delete some, or raise jobs_disk_mb."
                return DiskFull(Message(reason, "jobs_full", limit_bytes=megabytes * MB))
        return None

    def _conclude(
        self, job: Job, attempt: Attempt, outcome: Future[str], stopped_by: SpeechError | None
    ) -> None:
        error = outcome.exception()
        with self._store.changing(job.id) as stored:
            if not error:  # even if it was cancelled at the last moment
                attempt.copy_progress(stored)
                stored.result = outcome.result()
                stored.state = "failed" if stored.failed else "done"
            elif stored.state == "running" and self._stopping:
                stored.state = "queued"
            elif stored.state == "running" and isinstance(error, Exception):
                attempt.copy_progress(stored)
                stored.errors.insert(0, Remark.of(message_of(stopped_by or self._explain(error))))
                stored.state = "failed"
            if stored.state == "done":  # the rest is about to be swept
                stored.bytes = self._store.result(job).stat().st_size
            else:
                stored.bytes = self._store.measure(job.id)
        log.info("A job is %s: %d of %d rows are done.", stored.state, stored.done, stored.count)
