"""A real server in a process of its own, offline, on a free loopback port."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

APP = Path(__file__).resolve().parents[2] / "app.py"
TIMEOUT = 120  # seconds


@dataclass
class Server:
    process: subprocess.Popen
    log_path: Path
    client: httpx.Client
    url: str = ""

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def log(self):
        """All that it has printed so far."""
        return self.log_path.read_text(errors="replace")


def free_port():
    """For `--wyoming` and `--grpc`, where 0 means off."""
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


def wait_until(condition, what="the condition"):
    """The first true value that `condition()` gives."""
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.02)
    return value


@contextmanager
def running_server(models, data, *flags, env=None, program=(sys.executable, APP)):
    """`PROGRAM serve --offline` with these flags, and `env` added to the environment, once it listens."""
    command = [*program, "serve", "--offline", "--port", 0, "--models", models, "--data", data, *flags]
    # By default httpx gives up after five seconds, and may reuse a connection just as the server drops it.
    client = httpx.Client(timeout=TIMEOUT, limits=httpx.Limits(max_keepalive_connections=0), trust_env=False)
    with client, tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=subprocess.STDOUT, env=os.environ | (env or {})
        )
        server = Server(process, Path(log.name), client)

        def address():
            assert process.poll() is None, f"The server ended:\n{server.log()}"
            return re.search(r"is at (http://\S+)\n", server.log())

        try:
            server.url = client.base_url = wait_until(address, "the server to start")[1]
            yield server
        finally:
            process.terminate()
            try:
                process.wait(TIMEOUT)
            finally:
                process.kill()
                print(server.log()[-10_000:])  # pytest shows it if the test failed
