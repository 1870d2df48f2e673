"""No telemetry: onnxruntime would write a device id under the home folder, and try to send it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from cosyvoice_lite.app.commands.doctor import TRIAL

ROOT = Path(__file__).parents[1]
# Notes, as onnxruntime is imported, whether it has been told; and any use of the network from Python.
WATCH = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print("onnxruntime told:", os.environ.get("ORT_DISABLE_TELEMETRY"))
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect", "socket.sendto"):
        print("network:", event)

sys.addaudithook(watch)
"""
SAY = "from cosyvoice_lite.app.cli import main; sys.exit(main(sys.argv[1:]))"


@pytest.mark.parametrize("program", [SAY, TRIAL], ids=["say", "doctor's trial"])
def test_an_offline_run_writes_only_in_its_folders_and_looks_up_no_host(
    tmp_path, models_with, tiny_piper, program
):
    (outside := tmp_path / "outside").mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(outside), "TMPDIR": str(outside)}
    flags = ["--offline", "--models", models_with(tiny_piper), "--data", tmp_path / "data"]
    command = [sys.executable, "-c", WATCH + program, "say", "Hello.", "-o", tmp_path / "hello.wav", *flags]
    printed = subprocess.check_output(command, env=env, cwd=outside, text=True)
    assert re.findall("onnxruntime told: (.*)", printed) == ["1"] and "network:" not in printed
    assert list(outside.iterdir()) == []


def test_benchmarks_import_the_runtime_before_onnxruntime():
    first_imports = {
        path.name: re.search(
            r"^ *(?:import|from) (cosyvoice_lite|onnxruntime|piper|kokoro_onnx)\b", text, re.M
        )[1]
        for path in (ROOT / "benchmarks").glob("*.py")
        if re.search(r"^ *(import|from) (onnxruntime|piper|kokoro_onnx)\b", text := path.read_text(), re.M)
    }
    assert first_imports and set(first_imports.values()) <= {"cosyvoice_lite"}, first_imports
