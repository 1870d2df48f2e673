"""deploy/nginx.conf, in real nginx, before two real servers that share their folders."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from websockets.sync.client import connect

from support.server import TIMEOUT, free_port, running_server, wait_until

EXAMPLE = Path(__file__).parents[3] / "deploy/nginx.conf"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
TEMPORARY = "".join(
    f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
)


@contextmanager
def running_nginx(folder, first, second):
    port, site = free_port(), EXAMPLE.read_text()
    for written, real in {8001: first.port, 8002: second.port, 8080: port}.items():
        assert f":{written};" in site
        site = site.replace(f":{written};", f":{real};")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}"
        f"http {{ {TEMPORARY} log_format line '$upstream_addr $uri'; access_log access.log line;\n{site}}}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=TIMEOUT)

        def is_up():
            assert process.poll() is None
            with suppress(httpx.ConnectError):
                return client.get("/health").is_success

        try:
            wait_until(is_up, "nginx")
            yield client
        finally:
            client.close()
            process.terminate()


@pytest.mark.slow
@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_two_replicas(models_with, tiny_piper, tmp_path):
    folders = models_with(tiny_piper), tmp_path / "data"
    with (
        running_server(*folders) as first,
        running_server(*folders) as second,
        running_nginx(tmp_path, first, second) as client,
    ):
        page = {"Origin": str(client.base_url)}  # as the page's own requests come
        replies = [
            client.post("/api/tts", json={"text": "Hello there."}, headers=page).json() for _ in range(4)
        ]
        assert [reply["cached"] for reply in replies] == [False, True, True, True]
        url = replies[0]["audio_url"]
        audio = client.get(url).content
        assert (
            audio.startswith(b"RIFF") and client.get(url, headers={"Range": "bytes=8-11"}).content == b"WAVE"
        )
        assert [httpx.get(server.url + url, timeout=TIMEOUT).content for server in (first, second)] == [
            audio
        ] * 2

        assert client.post("/api/lexicon", json={"word": "nginx", "reading": "engine ex"}).is_success
        for _ in range(2):
            assert "engine ex" in client.post("/api/text", json={"text": "Try nginx."}).text

        with connect(f"ws://127.0.0.1:{client.base_url.port}/api/tts/ws", proxy=None) as socket:
            socket.send('{"text": "Hello there.", "flush": true}')
            assert '"start"' in socket.recv(TIMEOUT)

        log = (tmp_path / "access.log").read_text()
        assert all(f":{server.port} /api/tts" in log for server in (first, second)) and "/static" not in log

        first.process.kill()
        first.process.wait()
        for _ in range(3):
            assert client.get(url).content == audio
            assert client.post("/api/tts/stream", json={"text": "Still here."}).content.startswith(b"RIFF")
