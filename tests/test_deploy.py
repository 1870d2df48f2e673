"""The Makefile and the files in deploy/, with stand-ins for the programs that they call."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from cosyvoice_lite.runtime.settings import FIELDS, PREFIX

ROOT = Path(__file__).parents[1]
ADD_ON = ROOT / "deploy/home-assistant"

# As sudo does, it passes on only the variables that it is asked to keep.
SUDO = """
[ "$3" = test ] && exit $CLOSED
pwd
for name in $(echo "${3#--preserve-env=}" | tr , ' '); do printenv "$name"; done
shift $(($# - 1)); echo "$1"
"""
# As Debian's does without python3-venv, it fails only after it has made the folder.
PYTHON = """
mkdir -p "$3/bin"; touch "$3/pyvenv.cfg"
[ "$HAS_VENV" ] && ln -s /bin/true "$3/bin/pip" && ln -s /bin/echo "$3/bin/python"
"""


@pytest.fixture
def run(tmp_path):
    def run(command, programs, **env):
        for name, script in programs.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}")
            (tmp_path / name).chmod(0o755)
        env["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def test_make_run_works_once_python3_venv_is_installed(run, tmp_path):
    command = ["make", "-s", "-C", ROOT, "run", f"VENV={tmp_path}/venv"]
    assert run(command, {"python3": PYTHON}).returncode
    assert run(command, {}, HAS_VENV="1").stdout == "app.py\n"


@pytest.mark.parametrize("closed", [False, True])
def test_the_pis_command_keeps_download_settings_and_leaves_a_closed_folder(run, tmp_path, closed):
    env = {"HF_ENDPOINT": "mirror", "HF_TOKEN": "token", "HTTPS_PROXY": "proxy", "CLOSED": str(int(closed))}
    done = run([ROOT / "deploy/command.sh", "say", "two words"], {"sudo": SUDO}, **env)
    folder = "/" if closed else str(tmp_path)
    assert done.stdout.splitlines() == [folder, "mirror", "token", "proxy", "two words"]
    assert ("cannot enter" in done.stderr) == closed


def test_the_add_ons_options_reach_the_server(run, tmp_path):
    options = dict.fromkeys(yaml.safe_load((ADD_ON / "config.yaml").read_bytes())["schema"], "a $value")
    (tmp_path / "options.json").write_text(json.dumps(options))
    server = {"cosyvoice-lite": "printenv COSYVOICE_LITE_API_KEY HF_ENDPOINT"}
    done = run([sys.executable, ADD_ON / "start.py"], server, COSYVOICE_LITE_DATA=str(tmp_path))
    assert done.stdout.splitlines() == list(options.values())


def test_definitions_name_real_settings_and_this_version():
    add_on = yaml.safe_load((ADD_ON / "config.yaml").read_bytes())
    service = yaml.safe_load((ROOT / "deploy/compose.yaml").read_bytes())["services"]["tts"]
    ours = [name for name in (*add_on["environment"], *service["environment"]) if name.startswith(PREFIX)]
    assert ours and {name.removeprefix(PREFIX).lower() for name in ours} <= FIELDS.keys()
    assert add_on["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
