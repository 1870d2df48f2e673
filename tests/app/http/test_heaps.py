"""A server's many threads share few heaps, since each heap keeps what was freed in it."""

import sys

from cosyvoice_lite.runtime.system import machine
from support.server import running_server

SERVE_THEN_COUNT = """
import atexit, ctypes
from cosyvoice_lite.app.cli import main
atexit.register(ctypes.CDLL(None).malloc_stats)
main()
"""


def test_a_server_has_a_heap_a_core(models_with, tiny_piper, tmp_path, capsys):
    program = sys.executable, "-c", SERVE_THEN_COUNT
    with running_server(models_with(tiny_piper), tmp_path, program=program) as server:
        server.client.post("/api/tts", json={"text": "Hello."}).raise_for_status()
    assert 1 <= capsys.readouterr().out.count("\nArena ") <= machine.cores()
