"""LiveKit's and Pipecat's own clients. They pin other versions than we do, so they run in a process apart."""

import os
import subprocess
from pathlib import Path

import pytest

from support.stage import staged

PYTHON = os.environ.get("AGENTS_PYTHON")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not PYTHON, reason="make test-slow sets AGENTS_PYTHON")]


def test_each_hears_speech_and_then_silence(models_with, tiny_piper, tmp_path):
    with staged(models_with(tiny_piper), tmp_path) as stage:
        command = [PYTHON, Path(__file__).with_name("clients.py"), f"{stage.url}/v1", "Hello there.", "😊"]
        printed = subprocess.check_output(command, text=True, timeout=300)
    assert printed.split() == ["livekit", "sound", "silence", "pipecat", "sound", "silence"]
