"""Long texts: a file is spoken in the background, and its audio kept until the job is deleted."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import Field
from starlette.responses import FileResponse

from ...runtime.audio.encode import FORMATS
from ...runtime.errors import NotFound
from ...runtime.system.machine import MB
from ..batch.options import BatchOptions, Lower
from ..tasks.job_store import Job, Remark
from ..tasks.outline import received
from .bodies import Body
from .forms import FormRoute
from .speaking import service_of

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
    "bytes",
    "voices",
    "changes",
}

router = APIRouter(route_class=FormRoute)


class JobForm(BatchOptions, Body, extra="allow", defer_build=False):
    format: Annotated[str, Lower] = Field("mp3", description=BatchOptions.model_fields["format"].description)
    file: UploadFile
    dry_run: bool = False


@router.post("/api/jobs", status_code=202)
def add_job(
    http: Request, reply: Response, form: Annotated[JobForm, Form(media_type="multipart/form-data")]
) -> dict[str, object]:
    """Queue any file that `batch` reads. With `dry_run`, list its chapters and keep nothing."""
    options = BatchOptions(**{name: getattr(form, name) for name in BatchOptions.model_fields})
    with received(form.file.file, form.file.filename or "") as file:
        if form.dry_run:
            reply.status_code, found = 200, service_of(http).jobs.outline(file, options).model_dump()
        else:
            found = _describe(http, service_of(http).jobs.add(file, options))
    return found | {"warnings": [*(Remark.of(note).reworded() for note in form.notes()), *found["warnings"]]}


@router.get("/api/jobs")
def list_jobs(http: Request) -> dict[str, object]:
    """Every job, newest first, and the limits."""
    jobs, settings = service_of(http).jobs.store.jobs(), http.app.state.synthesizer.settings
    return {
        "jobs": [_describe(http, job) for job in reversed(jobs)],
        "limits": {
            "upload_bytes": int(settings.max_upload_mb * MB),
            "disk_bytes": settings.jobs_disk_mb * MB,
        },
    }


@router.get("/api/jobs/{id}")
def get_job(http: Request, id: str) -> dict[str, object]:
    return _describe(http, service_of(http).jobs.store.get(id))


@router.post("/api/jobs/{id}/cancel")
def cancel_job(http: Request, id: str) -> dict[str, object]:
    """Stop a job, and keep its finished sentences."""
    return _describe(http, service_of(http).jobs.cancel(id))


@router.post("/api/jobs/{id}/resume")
def resume_job(http: Request, id: str, skip_failed: bool = False) -> dict[str, object]:
    """Queue a cancelled or failed job again. With `skip_failed`, chapters that fail are left out."""
    return _describe(http, service_of(http).jobs.resume(id, skip_failed=skip_failed))


@router.post("/api/jobs/{id}/update")
def update_job(http: Request, id: str) -> dict[str, object]:
    """Make the download again, with the corrections and today's lexicon. Only what changed is spoken."""
    return _describe(http, service_of(http).jobs.resume(id, even_if_done=True))


@router.delete("/api/jobs/{id}")
def delete_job(http: Request, id: str) -> dict[str, str]:
    """Stop a job, and delete its file and its audio."""
    service_of(http).jobs.delete(id)
    return {"status": "success", "id": id}


@router.head("/static/jobs/{id}", include_in_schema=False)
@router.get("/static/jobs/{id}", response_class=Response)
def download_job(http: Request, id: str) -> Response:
    """A job's download_url. Like an audio_url it needs no key, so a browser can save it straight to disk."""
    store = service_of(http).jobs.store
    job = store.get(id)
    if not (job.result and store.result(job).exists()):
        raise NotFound("job_gone")
    return FileResponse(
        store.result(job),
        headers={"Cache-Control": "private, no-cache"},
        media_type=MEDIA_TYPES[Path(job.result).suffix],
        filename=job.result,
    )


def _describe(http: Request, job: Job) -> dict[str, Any]:
    return job.model_dump(include=PUBLIC) | {
        "errors": [error.reworded() for error in job.errors],
        "warnings": [warning.reworded() for warning in job.warnings],
        "format": job.order.format,
        "chapters": job.order.chapters,
        "mendable": service_of(http).jobs.store.can_mend(job),
        "download_url": f"/static/jobs/{job.id}" if job.result else None,
    }
