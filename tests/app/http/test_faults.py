"""What goes wrong around a request is named, and harms nobody else."""

import errno
import json
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from cosyvoice_lite.app.tasks import job_store
from cosyvoice_lite.runtime.errors import DiskFull
from support.qwen3 import NAMES
from support.server import wait_until
from support.stage import refusal, staged


def test_a_model_that_is_removed_while_in_use_is_not_called_damaged(
    models_with, tiny_piper, tmp_path, caplog
):
    with staged(models := models_with(tiny_piper), tmp_path) as stage, ThreadPoolExecutor(1) as caller:
        reply = caller.submit(stage.client.post, "/api/tts", json={"text": "Hold it."})
        wait_until(stage.holding.is_set)
        shutil.rmtree(models / tiny_piper.name)
        stage.release.set()
        assert "removed or replaced" in refusal(reply.result(), 503, "unavailable")
    assert "Traceback" not in caplog.text


def finished(client, id):
    def look():
        job = next(
            job for job in client.get("/api/jobs").raise_for_status().json()["jobs"] if job["id"] == id
        )
        return job["state"] in ("done", "failed") and job

    return wait_until(look)


def test_a_lone_surrogate_in_a_row_fails_that_row_alone(stage):
    rows = '{"text": "Hi."}\n{"text": "Hi \\ud800", "id": "\\udfff"}\n{"text": "Hi.", "voice": "\\ud800"}'
    id = stage.client.post("/api/jobs", files={"file": ("t.jsonl", rows.encode())}).json()["id"]
    job = finished(stage.client, id)
    assert (job["done"], [error["number"] for error in job["errors"]]) == (1, [2, 3])


def test_a_job_on_a_full_disk_fails_and_says_so(stage, monkeypatch):
    id = stage.client.post("/api/jobs", files={"file": ("a.txt", b"Hold it.\nOne more.")}).json()["id"]
    wait_until(stage.holding.is_set)

    def full(path, **_):
        raise DiskFull("disk_full", path=path) from OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(job_store, "atomic_write", full)
    stage.release.set()
    job = finished(stage.client, id)
    assert (job["state"], job["errors"][0]["reason"]) == ("failed", "disk_full")


@pytest.fixture
def designing(models_with, tiny_qwen3, tiny_qwen3_base, tiny_qwen3_design, tmp_path):
    with staged(models_with(tiny_qwen3, tiny_qwen3_base, tiny_qwen3_design), tmp_path) as stage:
        yield stage


def test_designs_whose_callers_have_left_stop(designing, monkeypatch):
    monkeypatch.setattr("cosyvoice_lite.runtime.voices.design.SAMPLES", {"en": "Hold it."})
    for begun, name in enumerate("abc", 1):
        with designing.send("/api/voices/design", {"name": name, "description": "A calm man"}):
            # Not `holding`, which the last step of the design before may still set.
            wait_until(lambda begun=begun: len(designing.spoken) == begun)
        wait_until(lambda: not designing.under_way)
    wait_until(lambda: len(designing.ended) >= 3)  # listeners hear after a request has left the queue
    assert [summary.outcome for summary in designing.ended] == ["cancelled"] * 3
    assert not designing.synthesizer.saved_voices.find("a")


def test_a_mix_audition_holds_little_of_its_audio(designing):
    names = [voice.id for voice in designing.synthesizer.voices() if voice.model.name == NAMES["custom"]]
    body = {"voices": dict.fromkeys(names[:2], 1), "text": 'Hi. <break time="5s"/>' * 200}
    designing.tts("Hi.", voice=names[0])
    tracemalloc.start()
    try:
        with designing.client.stream("POST", "/api/voices/mix/audition", content=json.dumps(body)) as reply:
            size = sum(map(len, reply.raise_for_status().iter_bytes()))
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()
