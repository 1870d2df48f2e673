"""Cancelling, clearing and wording a server's installs, and cloning graphs as one of them."""

import math
from contextlib import closing
from dataclasses import asdict, replace

import pytest

from cosyvoice_lite.app.installer import Installer, Installing
from cosyvoice_lite.export.install import first_start
from cosyvoice_lite.export.install.first_start import FIRST_EXPORT, FIRST_VOICE
from cosyvoice_lite.export.install.messages import message
from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import GRAPHS
from cosyvoice_lite.runtime.errors import BadInput, NotFound, Unavailable
from cosyvoice_lite.runtime.system import machine
from support.cloning import write_graphs
from support.folders import listing
from support.hub import PIPER
from support.server import PATIENCE, wait_until


@pytest.fixture
def installer(settings):
    with closing(Installer(settings)) as installer:
        yield installer


@pytest.fixture
def graph(hub, tmp_path):
    key = hub.publish_piper(FIRST_VOICE, tmp_path)
    hub.files[key] += bytes(300_000)  # so that some of it reaches the disk before a fault
    return key


def states(installer):
    return {job.name: job.state for job in installer.jobs()}


def test_cancelling_stops_it_deletes_its_files_and_it_does_not_come_back(hub, graph, settings, installer):
    hub.faults[graph] = ["stall"]
    installer.first_start()
    assert hub.stalled.wait(PATIENCE)
    wait_until(lambda: installer.jobs()[0].done)
    job = asdict(installer.jobs()[0])
    assert (job["code"], job["values"], job["message"]) == (
        "downloading",
        {"repo": PIPER},
        f"Downloading {PIPER}",
    )
    installer.cancel("kokoro")
    installer.cancel(FIRST_EXPORT)
    assert states(installer) == {FIRST_VOICE: "running"}
    installer.cancel(FIRST_VOICE)
    assert installer.jobs() == [] and listing(settings.models) == [first_start.RECORD]
    assert first_start.owed(settings) == []
    with pytest.raises(NotFound):
        installer.cancel(FIRST_VOICE)


def test_a_failure_has_a_code_and_clearing_it_keeps_the_earlier_model(hub, graph, settings, voice, installer):
    model = add_model("mine", settings, source=voice).folder.rename(settings.models / FIRST_VOICE)
    hub.faults[graph] = ["cut", 403]
    installer.add(FIRST_VOICE)
    wait_until(lambda: not installer.busy)
    (job,) = installer.jobs()
    assert (job.state, job.code, job.values["status"]) == ("failed", "refused", 403)
    assert job.message.startswith(message(job.code, **job.values)) and len(listing(settings.models)) == 2
    installer.cancel(FIRST_VOICE)
    assert installer.jobs() == [] and list(settings.models.iterdir()) == [model]


def test_each_attempt_has_its_own_id_and_a_failure_goes_once_the_model_is_there(
    hub, settings, voice, installer
):
    ids = set()
    for _ in range(2):
        installer.add(FIRST_VOICE)  # which the hub lacks
        wait_until(lambda: states(installer) == {FIRST_VOICE: "failed"})
        ids |= {job.id for job in installer.jobs()}
    assert len(ids) == 2
    add_model("mine", settings, source=voice).folder.rename(settings.models / FIRST_VOICE)
    assert installer.jobs() == []


def test_too_little_memory_is_refused_at_once(installer, monkeypatch):
    monkeypatch.setattr(machine, "total_memory", lambda: 200_000_000)
    with pytest.raises(BadInput, match="has 200 MB"):
        installer.add(FIRST_EXPORT)
    assert installer.jobs() == []


def test_cloning_graphs_are_a_job_that_waits_for_no_model(hub, graph, installer, tmp_path):
    hub.faults[graph] = ["stall"]
    hub.publish(GRAPHS.repo, write_graphs(tmp_path / "graphs"))
    installer.add(FIRST_VOICE)
    with pytest.raises(Installing, match="Installing cosyvoice-cloning"):
        installer.cloning_graphs(GRAPHS, 0)
    assert listing(installer.cloning_graphs(GRAPHS, math.inf)) == sorted(GRAPHS.files)
    assert states(installer) == {FIRST_VOICE: "running", "cosyvoice-cloning": "done"}


def test_a_caller_who_comes_back_hears_of_the_failure(installer):
    with pytest.raises(Installing):
        installer.cloning_graphs(GRAPHS, 0)
    wait_until(lambda: states(installer) == {"cosyvoice-cloning": "failed"})
    with pytest.raises(Unavailable, match=r"does not offer.*--from DIR"):
        installer.cloning_graphs(GRAPHS, 0)
    with pytest.raises(Installing):
        installer.cloning_graphs(GRAPHS, 0)


def test_offline_there_is_no_job(settings):
    installer = Installer(replace(settings, offline=True))
    with pytest.raises(Unavailable, match="--offline"):
        installer.cloning_graphs(GRAPHS)
    assert installer.jobs() == []
