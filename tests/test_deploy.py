"""The Makefile and the files in deploy/, with stand-ins for the programs that they call."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from cosyvoice_lite.runtime.settings import FIELDS, PREFIX
from support.server import running_server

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


@pytest.fixture
def run(tmp_path):
    def run(command, programs, **env):
        for name, script in programs.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}")
            (tmp_path / name).chmod(0o755)
        env["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


def test_run_py_installs_once_even_where_an_earlier_try_left_no_pip(tmp_path):
    shutil.copy(ROOT / "run.py", tmp_path)
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    (tmp_path / "app.py").write_text("import sys; print(sys.prefix, *sys.argv[1:]); sys.exit(3)")
    for name in ("pyproject.toml", "requirements-cpu.txt"):
        (tmp_path / name).touch()
    command = [sys.executable, tmp_path / "run.py", "say", "a b"]
    for _ in range(2):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 3 and done.stdout.endswith(f"{tmp_path / '.venv'} say a b\n")
        (tmp_path / "requirements-cpu.txt").write_text("--a second install would fail")
        os.utime(tmp_path / "requirements-cpu.txt", (0, 0))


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
    server = {"cosyvoice-lite": "printenv COSYVOICE_LITE_API_KEY HF_ENDPOINT COSYVOICE_LITE_WYOMING_VOICES"}
    done = run([sys.executable, ADD_ON / "start.py"], server, COSYVOICE_LITE_DATA=str(tmp_path))
    assert done.stdout.splitlines() == list(options.values())


def test_the_add_on_announces_its_wyoming_port_and_keeps_models_out_of_backups(run, tmp_path):
    class Supervisor(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            told.append((self.path, self.headers["Authorization"], body))
            self.send_response(200)
            self.end_headers()

    told, add_on = [], yaml.safe_load((ADD_ON / "config.yaml").read_bytes())
    (tmp_path / "options.json").write_text("{}")
    with HTTPServer(("127.0.0.1", 0), Supervisor) as supervisor:
        port = supervisor.server_port  # it stands for the Wyoming port too: the first call only knocks
        threading.Thread(target=supervisor.serve_forever, daemon=True).start()
        env = {"SUPERVISOR_API": f"http://127.0.0.1:{port}", "SUPERVISOR_TOKEN": "token"}
        env |= {"COSYVOICE_LITE_DATA": str(tmp_path), "COSYVOICE_LITE_WYOMING": str(port)}
        assert (
            run([sys.executable, ADD_ON / "start.py"], {"cosyvoice-lite": "echo $1"}, **env).stdout
            == "serve\n"
        )
        supervisor.shutdown()
    (service,) = add_on["discovery"]
    message = {"service": service, "config": {"uri": f"tcp://{socket.gethostname()}:{port}"}}
    assert told == [("/discovery", "Bearer token", message)]
    assert any(
        Path(add_on["environment"][PREFIX + "MODELS"]).match(each) for each in add_on["backup_exclude"]
    )


@pytest.mark.parametrize("definition", ["deploy/Dockerfile", "deploy/home-assistant/config.yaml"])
def test_an_image_makes_a_key_prints_it_once_and_demands_it(definition, tmp_path):
    env = dict(re.findall(rf"({PREFIX}API_KEY_FILE)(?:=|: )(\S+)", (ROOT / definition).read_text()))
    with running_server(tmp_path / "models", tmp_path / "data", env=env) as server:
        key = re.search(r"API key is (\S{32})\n", server.log())[1]
    with running_server(tmp_path / "models", tmp_path / "data", env=env) as server:
        assert key not in server.log()
        for headers, status in [({}, 401), ({"Authorization": f"Bearer {key}"}, 200)]:
            assert server.client.get("/api/voices", headers=headers).status_code == status
    assert not (tmp_path / "data" / "api-key").stat().st_mode & 0o077


def test_definitions_name_real_settings_and_this_version():
    add_on = yaml.safe_load((ADD_ON / "config.yaml").read_bytes())
    service = yaml.safe_load((ROOT / "deploy/compose.yaml").read_bytes())["services"]["tts"]
    ours = [name for name in (*add_on["environment"], *service["environment"]) if name.startswith(PREFIX)]
    assert ours and {name.removeprefix(PREFIX).lower() for name in ours} <= FIELDS.keys()
    assert add_on["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
