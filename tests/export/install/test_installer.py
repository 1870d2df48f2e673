"""Cancelling, clearing and wording a server's installs, and cloning graphs as one of them."""

import math

import pytest

from cosyvoice_lite.app.tasks.installs import Installer, Installing
from cosyvoice_lite.app.tasks.runner import Runner
from cosyvoice_lite.export.install import first_start
from cosyvoice_lite.export.install.first_start import FIRST_EXPORT, FIRST_VOICE
from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import GRAPHS
from cosyvoice_lite.runtime.errors import BadInput, NotFound, Unavailable
from cosyvoice_lite.runtime.messages import Message
from cosyvoice_lite.runtime.system import machine
from support.cloning import write_graphs
from support.folders import listing
from support.hub import PIPER, installing
from support.server import TIMEOUT, wait_until


@pytest.fixture
def installer(settings):
    with installing(settings) as installer:
        yield installer


@pytest.fixture
def graph(hub, tmp_path):
    key = hub.publish_piper(FIRST_VOICE, tmp_path)
    hub.files[key] += bytes(300_000)  # so that some of it reaches the disk before a fault
    return key


def states(installer):
    return {job.name: job.state for job in installer.tasks()}


def test_cancelling_stops_it_deletes_its_files_and_it_does_not_come_back(hub, graph, settings, installer):
    hub.faults[graph] = ["stall"]
    installer.first_start()
    assert hub.stalled.wait(TIMEOUT)
    wait_until(lambda: installer.tasks()[0].done)
    assert installer.tasks()[0].step == Message("downloading", repo=PIPER)
    installer.cancel("kokoro")
    installer.cancel(FIRST_EXPORT)
    assert states(installer) == {FIRST_VOICE: "running"}
    installer.cancel(FIRST_VOICE)
    assert installer.tasks() == [] and listing(settings.models) == [first_start.RECORD]
    assert first_start.pending(settings) == []
    with pytest.raises(NotFound):
        installer.cancel(FIRST_VOICE)


def test_a_failure_has_a_code_and_clearing_it_keeps_the_earlier_model(hub, graph, settings, voice, installer):
    model = add_model("mine", settings, source=voice).folder.rename(settings.models / FIRST_VOICE)
    hub.faults[graph] = ["cut", 403]
    installer.add(FIRST_VOICE)
    wait_until(lambda: not installer.busy)
    (job,) = installer.tasks()
    assert (job.state, job.step.code, job.step.values["status"]) == ("failed", "refused", 403)
    assert "HTTP 403" in str(job.step) and len(listing(settings.models)) == 2
    installer.cancel(FIRST_VOICE)
    assert installer.tasks() == [] and list(settings.models.iterdir()) == [model]


def test_each_attempt_has_its_own_id_and_a_failure_goes_once_the_model_is_there(
    hub, settings, voice, installer
):
    ids = set()
    for _ in range(2):
        installer.add(FIRST_VOICE)  # which the hub lacks
        wait_until(lambda: states(installer) == {FIRST_VOICE: "failed"})
        ids |= {job.id for job in installer.tasks()}
    assert len(ids) == 2
    add_model("mine", settings, source=voice).folder.rename(settings.models / FIRST_VOICE)
    assert installer.tasks() == []


def test_too_little_memory_is_refused_at_once(installer, monkeypatch):
    monkeypatch.setattr(machine, "total_memory", lambda: 200_000_000)
    with pytest.raises(BadInput, match="has 200 MB"):
        installer.add(FIRST_EXPORT)
    assert installer.tasks() == []


def test_cloning_graphs_are_a_job_that_waits_for_no_model(hub, graph, installer, tmp_path):
    hub.faults[graph] = ["stall"]
    hub.publish(GRAPHS.repo, write_graphs(tmp_path / "graphs"))
    installer.add(FIRST_VOICE)
    begun_or_not = "Installing cosyvoice-cloning|cosyvoice-cloning is waiting to be installed"
    with pytest.raises(Installing, match=begun_or_not):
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
    installer = Installer(settings.but(offline=True), Runner())
    with pytest.raises(Unavailable, match="--offline"):
        installer.cloning_graphs(GRAPHS)
    assert installer.tasks() == []
