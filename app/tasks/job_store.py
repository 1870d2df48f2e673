"""The jobs on disk: a folder for each. Only the disk knows their state, so servers may share it."""

import json
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel

from ...runtime.errors import BadInput, Damaged, DiskFull, NotFound
from ...runtime.messages import Message, Note, Value, message_of, noted
from ...runtime.system.files import atomic_write, naming_full_disk, sync
from ..batch.options import BatchOptions
from ..batch.sentences import SentenceFolder

FORMAT = 2  # 1 has fewer fields, and its finished jobs kept only their download
RECORD = "job.json"
ID = re.compile("[0-9a-f]{32}")

State = Literal["queued", "running", "done", "failed", "cancelled"]


class Remark(BaseModel):
    """A failure or a warning."""

    message: str
    reason: str
    values: dict[str, Value]
    number: int | None = None  # of the chapter or row that it is about

    @classmethod
    def of(cls, message: Message, number: int | None = None) -> "Remark":
        return cls(**message.note(), number=number)

    @classmethod
    def of_row(cls, message: Message) -> "Remark":
        """As `of`, but a row's own remark gives its number."""
        is_of_a_row = message.code in ("row_error", "row_warning")
        return cls.of(message.values["message"], message.values["number"]) if is_of_a_row else cls.of(message)

    def reworded(self) -> dict[str, object]:
        """In the caller's language."""
        note = Note(message=self.message, reason=self.reason, values=self.values)
        return {**noted(note).note(), "number": self.number}


class Job(BaseModel):
    id: str
    name: str  # of its file
    order: BatchOptions = BatchOptions(format="mp3")
    created: float = 0.0
    state: State = "queued"
    progress: float = 0.0
    count: int = 0  # chapters or rows
    done: int = 0
    failed: int = 0
    errors: list[Remark] = []
    warnings: list[Remark] = []
    voices: list[str] = []  # the ids of those that speak it
    changes: int = 0  # corrections since it last ran
    result: str = ""  # the name of the file to download
    bytes: int = 0  # on disk
    expected_bytes: int = 0  # at its largest
    crashes: int = 0  # of the server, since a row was last finished

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


class JobStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._unsaved: dict[str, Job] = {}  # failures that a full disk would not take

    def source(self, job: Job) -> Path:
        return self.path / job.id / "source" / job.name

    def work(self, job: Job) -> Path:
        return self.path / job.id / "work"

    def result(self, job: Job) -> Path:
        return self.path / job.id / "result"

    def sentences(self, job: Job) -> SentenceFolder:
        return SentenceFolder(self.work(job), job.name)

    def can_mend(self, job: Job) -> bool:
        return self.source(job).exists()

    def using(self, model: str) -> list[Job]:
        """Those that would need it to go on, or to be mended."""
        return [
            job
            for job in self.jobs()
            if self.can_mend(job) and any(each.startswith(f"{model}/") for each in job.voices)
        ]

    def jobs(self) -> list[Job]:
        """Oldest first. One that cannot be read is shown as failed, so that it can be deleted."""
        found = []
        for record in self.path.glob(f"*/{RECORD}"):
            id = record.parent.name
            try:
                found.append(self.get(id))
            except NotFound:
                continue
            except Damaged as error:
                errors, size = [Remark.of(message_of(error))], self.measure(id)
                found.append(Job(id=id, name=id, state="failed", errors=errors, bytes=size))
        return sorted(found, key=lambda job: job.created)

    def get(self, id: str) -> Job:
        record = self._record(id)
        try:
            stored = json.loads(record.read_bytes())
            if stored["format"] in (1, FORMAT):
                return self._unsaved.get(id) or Job.model_validate({**stored["job"], "id": id})
            problem = Message("job_newer", found=stored["format"], format=FORMAT)
        except FileNotFoundError:
            raise NotFound("job_gone") from None
        except (ValueError, KeyError, TypeError, BadInput):
            problem = Message("job_damaged")
        raise Damaged(problem)

    def add(self, file: Path, order: BatchOptions, count: int, expected_bytes: int, voices: list[str]) -> Job:
        """Call it while `locked`."""
        job = Job(id=secrets.token_hex(16), name=file.name, order=order, created=time.time(), count=count)
        job.bytes, job.expected_bytes, job.voices = file.stat().st_size, expected_bytes, voices
        try:
            with naming_full_disk(self.path):
                self.source(job).parent.mkdir(parents=True)
                sync(shutil.copyfile(file, self.source(job)))
                sync(self.source(job).parent)
            self._save(job)
        except BaseException:
            shutil.rmtree(self.path / job.id, ignore_errors=True)
            raise
        return job

    @contextmanager
    def changing(self, id: str) -> Iterator[Job]:
        with self.locked():
            before = self.get(id)
            job = before.model_copy(deep=True)
            yield job
            if job != before:
                self._save(job)

    def delete(self, id: str) -> None:
        with self.locked():
            try:
                self._record(id).unlink()
            except FileNotFoundError:
                raise NotFound("job_gone") from None
        self.sweep()

    def sweep(self) -> None:
        """Remove what is left of jobs that were deleted or half added."""
        with self.locked():
            folders = [each for each in self.path.iterdir() if ID.fullmatch(each.name)]
            abandoned = [each for each in folders if not (each / RECORD).exists()]
        for folder in abandoned:
            shutil.rmtree(folder, ignore_errors=True)

    def measure(self, id: str) -> int:
        size = 0
        with suppress(FileNotFoundError):  # it was deleted meanwhile
            for path in (self.path / id).rglob("*"):
                with suppress(FileNotFoundError):
                    size += path.stat().st_size if path.is_file() else 0
        return size

    def locked(self) -> FileLock:
        self.path.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / "records.lock")

    def _record(self, id: str) -> Path:
        if not ID.fullmatch(id):
            raise NotFound("job_gone")
        return self.path / id / RECORD

    def _save(self, job: Job) -> None:
        try:
            with atomic_write(self._record(job.id)) as file:
                file.write(json.dumps({"format": FORMAT, "job": job.model_dump()}).encode())
            self._unsaved.pop(job.id, None)
        except DiskFull:
            if job.state != "failed":
                raise
            self._unsaved[job.id] = job
