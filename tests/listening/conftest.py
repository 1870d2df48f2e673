"""Whisper listens to real speech. These tests need the `check` extra: pytest -m listening."""

import pytest

from cosyvoice_lite.app.check.whisper import Whisper, exported
from cosyvoice_lite.runtime.settings import Settings
from support.listening import BASE, DATA
from support.server import free_port, running_server


@pytest.fixture(scope="session")
def whisper():
    """`whisper.transcribe(samples, rate, language)` costs the same for any length up to 30 seconds."""
    return Whisper(exported(BASE, Settings(data=DATA)))


@pytest.fixture(scope="session")
def server(models_with, real_piper, tmp_path_factory):
    """With the real Piper voice alone. `server.ports` has "wyoming" and "grpc"."""
    ports = {"wyoming": free_port(), "grpc": free_port()}
    flags = [word for name, port in ports.items() for word in (f"--{name}", port)]
    with running_server(models_with(real_piper), tmp_path_factory.mktemp("data"), *flags) as server:
        server.ports = ports
        yield server
