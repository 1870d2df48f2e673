"""What a worker does with a sentence. test_crashes.py runs a real cluster."""

import pickle
import re
import shutil
import socket
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cosyvoice_lite.app.batch import cluster
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.errors import Unavailable
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.voices.voice import read_arrays


@pytest.fixture
def worker_models(tmp_path, monkeypatch):
    monkeypatch.setenv("COSYVOICE_LITE_MODELS", str(tmp_path / "worker"))
    monkeypatch.setattr(cluster.Worker, "_instance", None)
    yield tmp_path / "worker"
    cluster.Worker.get().scheduler.close()


@pytest.mark.parametrize("kind", ["preset", "mix"])
def test_a_worker_needs_only_its_own_copy_of_the_model(kind, worker_models, models_with, tiny_cosyvoice):
    models = models_with(tiny_cosyvoice)
    with Synthesizer(models=models) as tts:
        voice = tts.voices()[0]
        if kind == "mix":
            np.savez(models / "own.npz", **{name: -array for name, array in voice.arrays().items()})
            voice = replace(voice, name="own", kind=kind, arrays=lambda: read_arrays(models / "own.npz"))
        with tts.open(Request("好", voice, quality="fast", fresh=True)) as stream:
            sent = pickle.dumps(cluster._packed(stream.utterances[0]))
            wanted = stream.collect().samples
    shutil.rmtree(models)

    with pytest.raises(Unavailable, match="A worker lacks the model cosyvoice-300m-sft"):
        cluster.speak(pickle.loads(sent), cluster._release())
    shutil.copytree(tiny_cosyvoice, worker_models / "any-name")
    np.testing.assert_array_equal(cluster.speak(pickle.loads(sent), cluster._release()).samples, wanted)
    with pytest.raises(Unavailable, match="this job needs 99"):
        cluster.speak(pickle.loads(sent), "99")


def test_a_cluster_that_is_not_there_is_named(cli):
    pytest.importorskip("distributed")  # first, or undoing the setting below would take its defaults too
    dask = pytest.importorskip("dask")
    Path("t.csv").write_text("text\nHi.\n")
    with socket.socket() as unanswered, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        unanswered.bind(("127.0.0.1", 0))
        done = cli("batch", "t.csv", "-o", "out", "--cluster", f"127.0.0.1:{unanswered.getsockname()[1]}")
    assert done.code == 1 and "Cannot reach a Dask scheduler" in done.messages


def test_a_worker_with_other_code_of_the_same_version_refuses(monkeypatch, tmp_path):
    ours = cluster._release()
    (tmp_path / "__init__.py").write_text("# other code")
    monkeypatch.setattr(cluster.runtime, "__file__", str(tmp_path / "__init__.py"))
    monkeypatch.setattr(cluster, "_release", cluster._release.__wrapped__)
    with pytest.raises(Unavailable, match=re.escape(ours)):
        cluster.speak(None, ours)
