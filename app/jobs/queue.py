"""What callers do with jobs: add, cancel, resume and delete them."""

import shutil
import threading
from collections.abc import Callable
from pathlib import Path

from ...runtime import Synthesizer
from ...runtime.errors import BadInput, DiskFull, SpeechError
from ...runtime.messages import Message
from ...runtime.system.machine import MB
from ...runtime.voices.selection import nothing_to_speak_with
from ..batch.job import check_defaults
from .reading import Outline, defaults_of, outline
from .runner import Runner
from .store import Job, Order, Store

MOST_JOBS = 100


class JobQueue:
    def __init__(self, synthesizer: Synthesizer, explain: Callable[[Exception], SpeechError]) -> None:
        """`explain` words a failure for callers."""
        self._synthesizer, self._settings = synthesizer, synthesizer.settings
        self.store = Store(self._settings.data / "jobs")
        self.runner = Runner(self.store, synthesizer, explain)
        self._reading = threading.Lock()  # a book takes memory, and a core

    def outline(self, file: Path, order: Order) -> Outline:
        with self._reading:
            return outline(file, order, self._settings)

    def add(self, file: Path, order: Order) -> Job:
        found = self.outline(file, order)
        if not self._synthesizer.voices():
            raise nothing_to_speak_with(self._synthesizer.models)
        check_defaults(self._synthesizer, defaults_of(order))
        with self.store.locked():
            self._check_room(found.expected_bytes)
            job = self.store.add(file, order, len(found.chapters), found.expected_bytes)
        self.runner.wake()
        return job

    def cancel(self, id: str) -> Job:
        with self.store.changing(id) as job:
            if job.active:
                job.state = "cancelled"
        self.runner.wake()
        return job

    def resume(self, id: str) -> Job:
        with self.store.changing(id) as job:
            if job.state in ("cancelled", "failed"):
                job.state, job.errors, job.failed, job.crashes = "queued", [], 0, 0
        self.runner.wake()
        return job

    def delete(self, id: str) -> None:
        self.store.delete(id)
        self.runner.wake()

    def _check_room(self, needed: int) -> None:
        """Jobs that are still to be spoken count as large as they will be."""
        jobs = self.store.jobs()
        if len(jobs) >= MOST_JOBS:
            reason = f"The server keeps at most {MOST_JOBS} jobs. Delete one."
            raise BadInput(Message(reason, "jobs_many", most=MOST_JOBS))
        promised = sum(max(job.expected_bytes - job.bytes, 0) for job in jobs if job.active)
        share = self._settings.jobs_disk_mb * MB - sum(job.bytes for job in jobs)
        free = max(min(share, shutil.disk_usage(self.store.path).free) - promised, 0)
        if needed > free:
            reason = (
                f"The job needs about {needed / MB:,.1f} MB, and {free / MB:,.1f} MB are left of the disk "
                "or of the jobs_disk_mb setting. Delete a job, or choose fewer chapters or a smaller format."
            )
            raise DiskFull(Message(reason, "job_no_room", needed_bytes=needed, free_bytes=free))
