"""The first clone's download, from a mock hub."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from cosyvoice_lite.app.http import server
from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import GRAPHS
from support import official
from support.cloning import hum, wav, write_graphs
from support.hub import running_hub
from support.server import TIMEOUT, free_port, wait_until
from support.stage import refusal


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """It stalls in the middle of a graph, until it is released."""
    with running_hub() as hub:
        for name, value in hub.env.items():
            monkeypatch.setenv(name, value)
        hub.publish(GRAPHS.repo, write_graphs(tmp_path / "graphs"))
        hub.faults[f"{GRAPHS.repo}/{GRAPHS.files[0]}"] = ["stall"]
        yield hub


def clone(stage):
    return stage.client.post("/api/voices", data={"name": "Ada"}, files={"clip": wav(hum())})


def jobs(stage):
    return stage.client.get("/api/models").json()["jobs"]


def test_every_way_in_is_told_of_the_one_download(hub, start, tiny_cosyvoice):
    stage = start(tiny_cosyvoice, offline=False, clone_wait_seconds=0.1, steps=1, grpc=free_port())
    assert refusal(reply := clone(stage), 503, "installing") and reply.headers["retry-after"]
    assert hub.stalled.wait(TIMEOUT)
    (job,) = wait_until(lambda: [job for job in jobs(stage) if job["total"]])
    assert (job["kind"], job["state"]) == ("cloning", "running")
    assert "%" in refusal(official.ask(stage.client, "zero_shot"), 503, "installing")
    status = official.over_grpc(
        stage.synthesizer,
        lambda channel: official.refusal(channel, official.message("cross_lingual")),
        stage.app.state.service,
    )
    assert status.startswith("UNAVAILABLE") and "%" in status
    assert stage.tts("好", speed=4)["duration"] > 0
    hub.released.set()
    wait_until(lambda: jobs(stage)[0]["state"] == "done")
    assert clone(stage).json()["kind"] == "clone"


def test_a_patient_server_lets_a_program_simply_wait(hub, start, tiny_cosyvoice):
    stage = start(tiny_cosyvoice, offline=False, clone_wait_seconds=3600)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(clone, stage)
        assert hub.stalled.wait(TIMEOUT) and not reply.done()
        hub.released.set()
        assert reply.result().json()["kind"] == "clone"


def test_cancelling_the_job_answers_whoever_waits(hub, start, tiny_cosyvoice):
    stage = start(tiny_cosyvoice, offline=False, clone_wait_seconds=3600)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(clone, stage)
        path = f"/api/models/jobs/{wait_until(lambda: jobs(stage))[0]['name']}"
        assert stage.client.delete(path).json()["status"] == "success"
        refusal(reply.result(), 503, "cancelled")
    assert jobs(stage) == []
    refusal(stage.client.delete(path), 404, "not_found")


def test_a_stop_does_not_wait_for_the_download(hub, start, tiny_cosyvoice, monkeypatch):
    monkeypatch.setattr(server, "FINISH_SECONDS", 0)
    stage = start(tiny_cosyvoice, offline=False, clone_wait_seconds=3600)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(clone, stage)
        assert hub.stalled.wait(TIMEOUT)
        stage.server.should_exit = True
        refusal(reply.result(), 503, "cancelled")
