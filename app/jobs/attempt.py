"""One go at a job: its batch, and then the one file to download."""

import threading
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from ...runtime import Synthesizer
from ...runtime.errors import Cancelled
from ...runtime.system.files import atomic_write
from ..batch import manifest
from ..batch.batch import Batch
from ..batch.progress import Progress
from .reading import open_batch
from .store import Job, Remark, Store

MOST_REMARKS = 20  # failures, and warnings


class Attempt(Progress):
    """One thread runs it, while another watches and may cancel it."""

    def __init__(self, job: Job, store: Store, synthesizer: Synthesizer) -> None:
        super().__init__()
        self._job, self._store, self._synthesizer = job, store, synthesizer
        self._cancelled = threading.Event()
        self._batch: Batch | None = None
        self._errors: list[Remark] = []
        self._warnings: list[Remark] = []
        self._failed = 0

    def run(self) -> str:
        """The name to download its result by; empty if failed rows left nothing to download."""
        job, store = self._job, self._store
        settings = self._synthesizer.settings
        with closing(open_batch(store.source(job), store.work(job), job.order, settings, self)) as batch:
            self._batch = batch
            self._check_cancelled()
            batch.run(self._synthesizer)
            made = batch.joined or self._zip(batch)
        if not made.exists():
            return ""
        made.replace(store.result(job))
        return made.name

    def cancel(self) -> None:
        self._cancelled.set()
        if self._batch:
            self._batch.cancel()

    def copy_progress(self, job: Job) -> None:
        if self.count:
            done = max(self.concluded - self._failed, 0)
            if done > self._job.done:
                job.crashes = 0
            job.progress, job.done, job.failed = round(self.fraction, 3), done, self._failed
            job.errors, job.warnings = list(self._errors), list(self._warnings)

    def report(self, place: str, message: str, number: int | None = None, *, failed: bool = False) -> None:
        self._failed += failed
        remarks = self._errors if failed else self._warnings
        if len(remarks) < MOST_REMARKS:
            remarks.append(Remark.of(message, number))

    def _zip(self, batch: Batch) -> Path:
        """Not compressed: audio gains little by it, and the cores have better things to do."""
        folder = batch.options.output
        target = folder / f"{batch.options.file.stem}.zip"
        if names := [result.file for _, result in batch.rows() if result.status == "done"]:
            with atomic_write(target) as file, ZipFile(file, "w", strict_timestamps=False) as archive:
                for name in (*names, manifest.NAME):
                    self._check_cancelled()
                    archive.write(folder / name, name)
        return target

    def _check_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled("The job was cancelled.")
