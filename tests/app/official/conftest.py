"""A server with every CosyVoice checkpoint as a tiny stand-in, and a Piper voice."""

import httpx
import pytest

from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.settings import Settings
from support.cloning import as_variant, install_graphs
from support.official import KEY, WITH_KEY, open_channel
from support.server import TIMEOUT, free_port, running_server
from support.tiny_piper import write_voice


@pytest.fixture(scope="module")
def models(models_with, tiny_cosyvoice, tmp_path_factory):
    models = models_with(tiny_cosyvoice)
    as_variant(tiny_cosyvoice, models / "cosyvoice-300m", "base")
    as_variant(tiny_cosyvoice, models / "cosyvoice-300m-instruct", "instruct")
    install_graphs(models)
    write_voice(source := tmp_path_factory.mktemp("piper"), sample_rate=16000)
    add_model("en_US-tiny-low", Settings(models=models, offline=True), source=source)
    return models


@pytest.fixture(scope="module")
def server(models, tmp_path_factory):
    port = free_port()
    flags = ("--grpc", port, "--api-key", KEY, "--steps", 1, "--max-upload-mb", 2)
    with running_server(models, tmp_path_factory.mktemp("data"), *flags) as server:
        server.grpc = port
        yield server
        assert "Traceback" not in server.log()


@pytest.fixture
def http(server):
    with httpx.Client(base_url=server.url, headers=WITH_KEY, timeout=TIMEOUT, trust_env=False) as client:
        yield client


@pytest.fixture
def channel(server):
    with open_channel(server.grpc) as channel:
        yield channel


@pytest.fixture
def piper(http):
    return next(
        voice["id"] for voice in http.get("/api/voices").json()["voices"] if voice["engine"] == "piper"
    )


@pytest.fixture
def local(models, tmp_path):
    """A Synthesizer in this process, where a test can watch the engine."""
    settings = {"grpc": free_port(), "steps": 1, "cache_memory_mb": 0, "cache_disk_mb": 0, "offline": True}
    with Synthesizer(models=models, data=tmp_path, **settings) as synthesizer:
        yield synthesizer
