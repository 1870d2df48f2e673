"""Long texts: a file is spoken in the background, and its audio kept until the job is deleted."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from starlette.responses import FileResponse

from ...runtime.audio.encode import FORMATS
from ...runtime.system.machine import MB
from ..jobs.queue import JobQueue
from ..jobs.reading import received
from ..jobs.store import Job, Order, no_such_job
from .forms import FormRoute

MEDIA_TYPES = {".m4b": "audio/mp4", ".zip": "application/zip"} | {
    format.suffix: format.media_type for format in FORMATS.values()
}
PUBLIC = {
    "id",
    "name",
    "created",
    "state",
    "progress",
    "count",
    "done",
    "failed",
    "errors",
    "warnings",
    "bytes",
}

router = APIRouter(route_class=FormRoute)


class JobForm(Order):
    file: UploadFile
    dry_run: bool = False


@router.post("/api/jobs", status_code=202)
def add_job(
    http: Request, reply: Response, form: Annotated[JobForm, Form(media_type="multipart/form-data")]
) -> dict[str, object]:
    """Queue a book, a list, a table or subtitles. With `dry_run`, list its chapters and keep nothing."""
    order = Order(**form.model_dump(include=set(Order.model_fields)))
    with received(form.file.file, form.file.filename or "") as file:
        if not form.dry_run:
            return _describe(_queue(http).add(file, order))
        reply.status_code = 200
        return _queue(http).outline(file, order).model_dump()


@router.get("/api/jobs")
def list_jobs(http: Request) -> dict[str, object]:
    """Every job, newest first, and the limits."""
    jobs, settings = _queue(http).store.jobs(), http.app.state.synthesizer.settings
    return {
        "jobs": [_describe(job) for job in reversed(jobs)],
        "limits": {
            "upload_bytes": int(settings.max_upload_mb * MB),
            "disk_bytes": settings.jobs_disk_mb * MB,
        },
    }


@router.get("/api/jobs/{id}")
def get_job(http: Request, id: str) -> dict[str, object]:
    return _describe(_queue(http).store.get(id))


@router.post("/api/jobs/{id}/cancel")
def cancel_job(http: Request, id: str) -> dict[str, object]:
    """Stop a job, and keep its finished chapters."""
    return _describe(_queue(http).cancel(id))


@router.post("/api/jobs/{id}/resume")
def resume_job(http: Request, id: str) -> dict[str, object]:
    """Queue a cancelled or failed job again. Finished chapters are not spoken twice."""
    return _describe(_queue(http).resume(id))


@router.delete("/api/jobs/{id}")
def delete_job(http: Request, id: str) -> dict[str, str]:
    """Stop a job, and delete its file and its audio."""
    _queue(http).delete(id)
    return {"status": "success", "id": id}


@router.head("/static/jobs/{id}", include_in_schema=False)
@router.get("/static/jobs/{id}", response_class=Response)
def download_job(http: Request, id: str) -> Response:
    """A job's download_url. Like an audio_url it needs no key, so a browser can save it straight to disk."""
    store = _queue(http).store
    job = store.get(id)
    if not (job.result and store.result(job).exists()):
        raise no_such_job()
    return FileResponse(
        store.result(job),
        headers={"Cache-Control": "private, no-cache"},
        media_type=MEDIA_TYPES[Path(job.result).suffix],
        filename=job.result,
    )


def _queue(http: Request) -> JobQueue:
    queue: JobQueue = http.app.state.jobs
    return queue


def _describe(job: Job) -> dict[str, object]:
    url = f"/static/jobs/{job.id}" if job.result else None
    return job.model_dump(include=PUBLIC) | {"format": job.order.format, "download_url": url}
