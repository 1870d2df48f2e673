import importlib.util
import json
import shutil
from types import SimpleNamespace

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.app.commands import doctor
from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.runtime.phonemes import espeak


@pytest.fixture
def examine(settings, voice, capsys):
    def run():
        status = main(["doctor", "--models", str(settings.models), "--data", str(settings.data)])
        lines = capsys.readouterr().out.splitlines()
        return status, [line for line in lines if line.startswith("PROBLEM")]

    add_model("mine", settings, source=voice)
    return run


def test_a_healthy_install(examine, settings):
    assert examine() == (0, [])
    assert not settings.data.exists()


@pytest.fixture
def no_trial(monkeypatch):
    monkeypatch.setattr(doctor, "TRIAL", "print('1.29.0')")


def test_a_changed_byte(examine, settings, no_trial):
    graph = next((settings.models / "mine").glob("*.onnx"))
    graph.write_bytes(graph.read_bytes()[::-1])
    status, (problem,) = examine()
    assert status == 1 and graph.name in problem and "models add mine" in problem


def test_a_missing_extra(examine, monkeypatch, no_trial):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "piper" else find(name))
    status, (problem,) = examine()
    assert status == 1 and "pip install '.[espeak]'" in problem


def test_a_full_disk_and_damaged_data(examine, settings, monkeypatch, no_trial):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    (settings.data / "voices").mkdir(parents=True)
    (settings.data / "voices/me.npz").write_text("?")
    (settings.data / "lexicon.json").write_text("?")
    assert [line.split()[1] for line in examine()[1]] == ["disk", "saved", "lexicon"]


def test_a_voices_folder_that_cannot_be_read(examine, settings, no_trial):
    settings.data.mkdir()
    (settings.data / "voices").write_text("")  # permissions would not stop root
    status, (problem,) = examine()
    assert status == 1 and "voices cannot be read" in problem


@pytest.mark.parametrize(
    ("trial", "cause"),
    [
        ("print('1.21.0')", "Raspberry Pi 4"),
        ("print('1.28.1')", "wrongly"),
        ("import os; os.kill(os.getpid(), 9)", "crashes here"),
        ("import a_library_that_is_gone", "a_library_that_is_gone"),
    ],
)
def test_a_broken_library(examine, monkeypatch, trial, cause):
    monkeypatch.setattr(doctor, "TRIAL", trial)
    status, (problem,) = examine()
    assert status == 1 and cause in problem and "pip install" in problem


def test_a_library_that_cannot_decode_a_clip(examine, monkeypatch):
    broken = "import av; real = av.open; av.open = lambda *a, **k: real(*a, **k, no_such_option=1); "
    monkeypatch.setattr(doctor, "TRIAL", broken + doctor.TRIAL)
    status, (problem,) = examine()
    assert status == 1 and "no_such_option" in problem


def test_a_model_that_is_whole_but_cannot_speak(examine, monkeypatch, no_trial):
    monkeypatch.setattr(espeak, "phonemise", lambda *_: 1 / 0)
    status, (problem,) = examine()
    assert status == 1 and "mine/mine cannot speak" in problem and "ZeroDivisionError" in problem


@pytest.mark.parametrize("config", [{}, [], {"scales": "loud"}])
def test_a_manifest_with_a_bad_config(examine, settings, no_trial, config):
    manifest = settings.models / "mine" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"config": config}))
    status, (problem,) = examine()
    assert status == 1 and "config" in problem and "models add mine" in problem
