"""The server's installs, in real subprocesses, from a mock hub."""

import platform
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from cosyvoice_lite.export.install import first_start
from cosyvoice_lite.export.install.first_start import FIRST_EXPORT, FIRST_VOICE, SMALL_MANDARIN
from cosyvoice_lite.export.install.models import add_model, remove_model
from cosyvoice_lite.runtime.errors import BadInput, NotFound, Unavailable
from cosyvoice_lite.runtime.inference import speed
from cosyvoice_lite.runtime.system import machine
from support.hub import SFT, installing
from support.server import TIMEOUT, free_port, running_server, wait_until


@pytest.fixture(autouse=True)
def roomy_x86(monkeypatch):
    monkeypatch.setattr(machine, "is_x86", lambda: True)
    monkeypatch.setattr(machine, "free_memory", lambda: 10**10)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10**10))


@pytest.fixture
def graph(hub, tmp_path):
    return hub.publish_piper(FIRST_VOICE, tmp_path)


def ended(installer):
    wait_until(lambda: not installer.busy, "the installs")
    return {job.name: job for job in installer.tasks()}


def start(settings):
    with installing(settings) as installer:
        installer.first_start()
        return ended(installer)


def begin_with_the_voice_done(settings):
    first_start.begin(settings)
    first_start.mark_done(settings, "kokoro")
    add_model(FIRST_VOICE, settings)


@pytest.mark.parametrize(
    ("slowness", "memory_mb", "system", "between"),
    [
        (2, 1000, "zh_CN.UTF-8", ["kokoro"]),
        (2, 1000, "C.UTF-8", ["kokoro"]),
        (2, 1000, "fr_FR.UTF-8", ["kokoro"]),
        (2, 1000, "de_DE:en", ["kokoro", "de_DE"]),
        (2, 1000, "nb_NO", ["kokoro", "no_NO"]),
        (2, 1000, "tlh", ["kokoro"]),
        (10, 1000, "zh_TW", ["zh_CN"]),
        (10, 1000, "fr_FR.UTF-8", ["zh_CN", "fr_FR"]),
        (2, 250, "en_GB", ["zh_CN"]),
    ],
)
def test_live_voices_come_first(settings, monkeypatch, slowness, memory_mb, system, between):
    monkeypatch.setattr(speed, "slowness", lambda settings: slowness)
    monkeypatch.setenv("LANGUAGE", system)
    first, *others, last = first_start.plan(settings.but(memory_mb=memory_mb))
    assert (first, [name.partition("-")[0] for name in others], last) == (FIRST_VOICE, between, FIRST_EXPORT)


def test_a_blocked_hub_gets_its_remedy(settings, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(Unavailable, match="set HF_ENDPOINT to the address of a mirror"):
        add_model(FIRST_VOICE, settings)


def test_one_failure_does_not_stop_the_next_and_is_tried_again(hub, settings, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(speed, "slowness", lambda settings: 10)
    hub.publish_piper(SMALL_MANDARIN, tmp_path)
    jobs = start(settings)
    assert [(name, job.state) for name, job in jobs.items()] == [
        (FIRST_VOICE, "failed"),
        (SMALL_MANDARIN, "done"),
        (FIRST_EXPORT, "failed"),
    ]
    assert "does not offer" in caplog.text and "--from DIR" in str(jobs[FIRST_EXPORT].step)
    shutil.rmtree(settings.models / SMALL_MANDARIN)  # by hand, and still it does not come back
    assert first_start.pending(settings) == [FIRST_VOICE, FIRST_EXPORT]


@pytest.mark.parametrize(
    ("module", "name", "value", "cause"),
    [
        (machine, "is_x86", lambda: False, "x86-64"),
        (machine, "free_memory", lambda: 500_000_000, "of memory, and 500 MB is free"),
        (shutil, "disk_usage", lambda path: SimpleNamespace(free=10**9), "of disk, and 1,000 MB is free"),
    ],
)
def test_offers_the_command_instead(hub, graph, settings, monkeypatch, module, name, value, cause):
    begin_with_the_voice_done(settings)
    monkeypatch.setattr(module, name, value)
    (job,) = start(settings).values()
    assert job.state == "offered" and cause in str(job.step) and f"models add {FIRST_EXPORT}" in str(job.step)
    assert not any(SFT in seen.file for seen in hub.seen)


def test_a_removed_model_does_not_come_back(graph, settings, tiny_checkpoint, no_graphs):
    for name, source in ((FIRST_VOICE, None), (FIRST_EXPORT, tiny_checkpoint)):
        add_model(name, settings, source=source)
    for name in (FIRST_VOICE, FIRST_EXPORT):
        remove_model(name, settings)
    assert start(settings) == {}


def test_a_cosyvoice_of_the_users_own_ends_it(graph, settings, tiny_checkpoint, no_graphs):
    begin_with_the_voice_done(settings)
    add_model("mine", settings, source=tiny_checkpoint)
    assert start(settings) == {}


def test_it_is_no_first_start_with_a_model_there(settings, voice):
    add_model("mine", settings, source=voice)
    assert start(settings) == {} and not (settings.models / first_start.RECORD).exists()


def test_a_newer_record_is_kept(settings):
    settings.models.mkdir()
    (record := settings.models / first_start.RECORD).write_text('{"format": 2}')
    first_start.mark_done(settings, FIRST_VOICE)
    assert start(settings) == {} and record.read_text() == '{"format": 2}'


def test_offline_does_not_use_up_the_first_start(hub, settings, caplog):
    assert start(settings.but(offline=True)) == {} and hub.seen == []
    assert "--from DIR" in caplog.text and len(first_start.pending(settings)) == 3


def test_a_models_folder_that_cannot_be_made(settings):
    settings.models.write_text("a file")
    assert {(job.state, "--models" in str(job.step)) for job in start(settings).values()} == {
        ("failed", True)
    }


def test_bad_names_are_refused_at_once(settings):
    with installing(settings) as installer:
        with pytest.raises(NotFound):
            installer.add("nonsense")
        with pytest.raises(BadInput):
            installer.add("../kokoro")
        assert installer.tasks() == []


def test_progress_and_a_killed_install(hub, graph, settings):
    hub.files[graph] += bytes(300_000)  # so that some of it is written before the stall
    hub.faults[graph] = ["stall"]
    with installing(settings) as installer:
        installer.add(FIRST_VOICE)
        installer.add(FIRST_VOICE)
        wait_until(lambda: installer.tasks()[0].done)
        (job,) = installer.tasks()
        assert (job.state, job.total) == ("running", sum(map(len, hub.files.values())))
        (child,) = [each for each in psutil.Process().children() if str(settings.models) in each.cmdline()]
        child.kill()
        assert "memory" in str(ended(installer)[FIRST_VOICE].step)


def test_a_server_imports_no_converter():
    code = "import sys, cosyvoice_lite.app.tasks.installs, cosyvoice_lite.export.install; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"onnx", "httpx", "torch", "huggingface_hub"} & set(loaded.split())


@pytest.mark.slow
def test_replicas_starting_together_download_once(hub, graph, settings, monkeypatch):
    monkeypatch.setattr(machine, "is_x86", lambda: False)
    hub.faults[graph] = ["stall"]
    with installing(settings) as first, installing(settings) as second:
        first.first_start()
        assert hub.stalled.wait(TIMEOUT)
        second.first_start()
        wait_until(lambda: str(second.tasks()[0].step).startswith("Waiting"))
        hub.released.set()
        assert [ended(each)[FIRST_VOICE].state for each in (first, second)] == ["done", "done"]
    assert len(hub.downloads(".onnx.json")) == 1


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_a_real_server_killed_in_its_first_start_carries_on(hub, graph, settings, tiny_checkpoint):
    hub.publish(SFT, tiny_checkpoint)
    hub.publish_piper(SMALL_MANDARIN, settings.data.parent)
    hub.faults[graph] = ["stall"]
    env = hub.env | {"COSYVOICE_LITE_MEMORY_MB": "250"}  # too little for Kokoro
    with running_server(settings.models, settings.data, "--no-offline", env=env) as server:
        assert hub.stalled.wait(TIMEOUT)
        reply = server.client.post("/api/tts", json={"text": "Hello."})
        assert reply.status_code == 503 and f"Installing {FIRST_VOICE}" in reply.json()["message"]
        (child,) = psutil.Process(server.process.pid).children()
        server.process.kill()
        wait_until(lambda: not is_alive(child), "the install to die with the server")

    with running_server(settings.models, settings.data, "--no-offline", env=env) as server:

        def states():
            return [job["state"] for job in server.client.get("/api/models").json()["jobs"]]

        wait_until(lambda: states()[-1] not in ("queued", "running"), "every model")
        assert states() == ["done", "done", "done" if platform.machine() == "x86_64" else "offered"]
        assert server.client.post("/api/tts", json={"text": "Hi.", "voice": FIRST_VOICE}).is_success
        assert "Downloading" in server.log()
    assert first_start.RECORD in {path.name for path in settings.models.iterdir()}
    assert not list(settings.models.glob(".*.installing"))
