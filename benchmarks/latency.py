"""Launch to /health, and a cache hit through HTTP.

python benchmarks/latency.py MODELS_DIR
"""

import http.client
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median, quantiles

BODY = '{"text": "你好，这是测试语音。", "speaker": "female_zh", "quality": "fast"}'.encode()


def answered(connection: http.client.HTTPConnection, *request: str | bytes) -> bool:
    with suppress(ConnectionError):
        connection.request(*request)
        reply = connection.getresponse()
        return bool(reply.read()) and reply.status == 200
    connection.close()
    return False


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    connection = http.client.HTTPConnection("127.0.0.1", port)
    with tempfile.TemporaryDirectory() as data:
        flags = ["--offline", "--port", str(port), "--models", sys.argv[1], "--data", data]
        started = time.perf_counter()
        with subprocess.Popen([sys.executable, Path(__file__).parents[1] / "app.py", *flags]) as server:
            try:
                while server.poll() is None and not answered(connection, "GET", "/health"):
                    time.sleep(0.01)
                launch, times = time.perf_counter() - started, []
                for _ in range(101):  # the first fills the cache
                    started = time.perf_counter()
                    assert answered(connection, "POST", "/api/tts", BODY)
                    times.append(1000 * (time.perf_counter() - started))
            finally:
                server.terminate()
    print(f"/health after {launch:.2f} s")
    hits = times[1:]
    print(f"cache hit: median {median(hits):.1f} ms, 95th percentile {quantiles(hits, n=20)[-1]:.1f} ms")
