"""The project as users install it: away from the checkout, and on a Raspberry Pi."""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import soundfile

from support import server

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--system-certs", "--no-python-downloads"]

pytestmark = pytest.mark.slow


def test_the_wheel_holds_every_source_file_serves_the_page_and_speaks(
    tmp_path, monkeypatch, models_with, real_piper, tiny_cosyvoice
):
    subprocess.run([*UV, "build", "--out-dir", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    tracked = subprocess.check_output(
        ["git", "ls-files", "app", "export", "runtime", "webui", ":!*.md"], cwd=ROOT, text=True
    )
    assert {f"cosyvoice_lite/{name}" for name in tracked.split()} <= set(zipfile.ZipFile(wheel).namelist())

    python = tmp_path / "venv" / "bin" / "python"
    subprocess.run([*UV, "venv", "--python", sys.executable, tmp_path / "venv"], check=True)
    subprocess.run([*UV, "pip", "install", "--python", python, f"{wheel}[espeak]"], check=True)
    monkeypatch.chdir(tmp_path)
    program = [python.with_name("cosyvoice-lite")]
    with server.running_server(models_with(real_piper, tiny_cosyvoice), tmp_path, program=program) as running:
        client = running.client
        assert "<textarea" in client.get("/").text
        for voice, text in [(real_piper.name, "Hello there."), ("female_zh", "你好。")]:
            reply = client.post("/api/tts", json={"text": text, "speaker": voice}).json()
            samples, rate = soundfile.read(io.BytesIO(client.get(reply["audio_url"]).content))
            assert len(samples) > rate / 2
            assert samples.std() > 0.01


@pytest.mark.parametrize("version", ["3.11", "3.14"])
def test_every_extra_installs_on_aarch64_with_no_compiler_and_no_torch(version):
    platform = [
        "--python-platform",
        "aarch64-manylinux_2_36",
        "--python-version",
        version,
        "--only-binary",
        ":all:",
    ]
    command = [*UV, "pip", "compile", "pyproject.toml", "--extra", "all", "--no-annotate", *platform]
    pins = subprocess.check_output(command, cwd=ROOT, text=True)
    names = {line.partition("==")[0] for line in pins.splitlines()}
    assert {"onnxruntime", "piper-tts", "pyopenjtalk-plus"} <= names
    assert "torch" not in names


@pytest.mark.parametrize("platform", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"])
def test_what_run_py_installs_has_wheels_for_windows_and_macos(platform):
    wheels = ["--python-platform", platform, "--python-version", "3.11", "--only-binary", ":all:"]
    command = [*UV, "pip", "compile", "pyproject.toml", "--extra", "kokoro", *wheels]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    assert "piper-tts==" in subprocess.check_output(command, cwd=ROOT, text=True, env=env)
