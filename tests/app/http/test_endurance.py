"""A real server under a soak, under kill -9, and under schemathesis. All bounded, and on loopback."""

import base64
import itertools
import json
import random
import socket
import subprocess
import sys
import threading
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest

from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.audio.encode import pcm16
from support.server import TIMEOUT, running_server, wait_until
from support.stage import head

pytestmark = pytest.mark.slow

WAV_HEADER = 44
REQUESTS, CLIENTS, KILLS = 2000, 16, 20
MALFORMED = (b'{"text": ', b'{"text": "\\ud800"}', b'{"text": "Hi", "speed": NaN}', b"[" * 5000, b"\xff\x00",
             b'{"text": "Hi", "speaker": "nobody"}', b" " * 1_100_000)  # fmt: skip
SPEAKING_PATHS = ("/api/tts", "/api/tts/stream", "/v1/audio/speech")
# In a process of its own, so that it does not wait for the clients' share of the interpreter.
WATCH_HEALTH = """
import http.client, select, sys, time
connection, waits = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1])), []
while not select.select([sys.stdin], [], [], 0.02)[0]:
    asked = time.monotonic()
    connection.request("GET", "/health")
    assert connection.getresponse().read() == b'{"status":"ok"}'
    waits.append(1000 * (time.monotonic() - asked))
print(f"worst /health {max(waits):.0f} ms, at call {waits.index(max(waits))} of {len(waits)}")
"""


def client_of(server):
    return httpx.Client(base_url=server.url, timeout=TIMEOUT, trust_env=False, verify=False)


def post(client, path, **arguments):
    return client.post(path, **arguments).raise_for_status()


def by_url(client, text, voice):
    url = post(client, "/api/tts", json={"text": text, "speaker": voice}).json()["audio_url"]
    return client.get(url).raise_for_status().content[WAV_HEADER:]


def by_stream(client, text, voice):
    return post(client, "/api/tts/stream", json={"text": text, "speaker": voice, "format": "pcm"}).content


def by_lines(client, text, voice):
    body, accept = {"text": text, "speaker": voice}, {"Accept": "application/x-ndjson"}
    lines = map(json.loads, post(client, "/api/tts/stream", json=body, headers=accept).iter_lines())
    return b"".join(base64.b64decode(line["pcm"]) for line in lines if line["type"] == "audio")


def by_openai(client, text, voice):
    body = {"input": text, "voice": voice, "response_format": "wav"}
    return post(client, "/v1/audio/speech", json=body).content[WAV_HEADER:]


def by_form(client, text, voice):
    return post(client, "/inference_sft", data={"tts_text": text, "spk_id": voice}).content


def hang_up(server, draw, text):
    """Leave during the request, straight after it, or once the reply has begun."""
    body = json.dumps({"text": text * 20, "input": text * 20, "voice": "en_US-tiny-low"})
    request = head(draw.choice(SPEAKING_PATHS), f"Content-Length: {len(body)}")
    moment = draw.randrange(3)
    with socket.create_connection(("127.0.0.1", server.port), TIMEOUT) as sock:
        sock.sendall(request + (body if moment else body[:10]).encode())
        if moment == 2:
            assert sock.recv(12) == b"HTTP/1.1 200"


def test_soak(tmp_path, tiny_piper, tiny_cosyvoice, models_with, capsys):
    models, kinds, heard, memory = models_with(tiny_piper, tiny_cosyvoice), Counter(), [], []
    flags = ("--cache-memory-mb", 2, "--audio-disk-mb", 100, "--steps", 1)

    def call(client, number):
        draw = random.Random(number)
        text, voice = f"Caller {number if number % 3 else number % 30}. Next. ", "en_US-tiny-low"
        ways = [by_url, by_stream, by_lines, by_openai, by_form]
        if number % 10 == 0:
            hang_up(server, draw, text)
            return "hung up"
        if number % 10 == 1:
            assert client.post(draw.choice(SPEAKING_PATHS), content=draw.choice(MALFORMED)).is_client_error
            return "malformed"
        if number % 100 == 2:
            text, voice, ways = "你我他好"[number // 100 % 4], "中文女", [by_url]
        heard.append((text, voice, zlib.crc32(draw.choice(ways)(client, text, voice))))
        return "spoken"

    def one_client(numbers):
        with client_of(server) as client:
            return [call(client, number) for number in numbers]

    with running_server(models, tmp_path / "data", *flags) as server, client_of(server) as client:
        process = psutil.Process(server.process.pid)
        watch = [sys.executable, "-c", WATCH_HEALTH, str(server.port)]
        with (
            subprocess.Popen(watch, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as watcher,
            ThreadPoolExecutor(CLIENTS) as pool,
        ):
            for first in range(0, REQUESTS, REQUESTS // 4):
                numbers = range(first, first + REQUESTS // 4)
                for outcomes in pool.map(one_client, [numbers[each::CLIENTS] for each in range(CLIENTS)]):
                    kinds.update(outcomes)
                memory.append(process.memory_info().rss // 1_000_000)
            latency, _ = watcher.communicate()
        wait_until(lambda: "cosyvoice_lite_requests_under_way 0.0" in client.get("/metrics").text)
        wait_until(lambda: process.num_fds() < 20, "files and sockets to close")
        assert 'status="500"' not in client.get("/metrics").text
        assert "Traceback" not in server.log()
    with capsys.disabled():
        print(f"\nsoak: {latency.strip()}; MB after each quarter {memory}")
    assert (watcher.returncode, kinds) == (0, {"spoken": 1600, "hung up": 200, "malformed": 200})
    assert memory[-1] - memory[1] <= 10
    # The reference has its own cache, so it cannot inherit the server's mistakes.
    with Synthesizer(models=models, data=tmp_path / "reference", cache_disk_mb=0, steps=1) as reference:
        for text, voice, checksum in sorted(set(heard)):
            assert checksum == zlib.crc32(pcm16(reference.say(text, voice).samples)), text


def test_kill_9_loses_nothing_acknowledged(tmp_path, tiny_piper, tiny_cosyvoice, models_with):
    models, draw, numbers = models_with(tiny_piper, tiny_cosyvoice), random.Random(9), itertools.count()
    words, voices, urls = [], [], {}

    def add_word(client, number):
        post(client, "/api/lexicon", json={"word": f"zork{number}", "reading": f"reading {number}"})
        words.append(f"zork{number}")

    def add_voice(client, number):
        post(
            client,
            "/api/voices/mix",
            json={"name": f"mix{number}", "voices": {"中文女": 1, "英文男": number + 1}},
        )
        voices.append(f"mix{number}")

    def speak(client, number):
        text = f"Sentence {number}."
        urls[text] = post(client, "/api/tts", json={"text": text, "speaker": "en_US-tiny-low"}).json()[
            "audio_url"
        ]

    def keep_doing(action, server, began):
        with client_of(server) as client, suppress(httpx.TransportError):
            for _ in range(1000):
                action(client, next(numbers))
                began.set()

    for _ in range(KILLS):
        with running_server(models, tmp_path) as server, ThreadPoolExecutor() as pool:
            began = {action: threading.Event() for action in (add_word, add_voice, speak)}
            jobs = [pool.submit(keep_doing, action, server, event) for action, event in began.items()]
            for job, event in zip(jobs, began.values(), strict=True):
                wait_until(lambda job=job, event=event: event.is_set() or job.done())
            time.sleep(draw.uniform(0, 0.2))
            server.process.kill()
            for job in jobs:
                job.result()

    reference = Synthesizer(models=models, data=tmp_path / "reference")
    with reference, running_server(models, tmp_path) as server, client_of(server) as client:
        assert min(len(words), len(voices), len(urls)) >= KILLS
        assert set(words) <= {entry["word"] for entry in client.get("/api/lexicon").json()["entries"]}
        assert set(voices) <= {voice["name"] for voice in client.get("/api/voices").json()["voices"]}
        assert by_url(client, "好", voices[-1])
        for text, url in urls.items():
            wanted = pcm16(reference.say(text, "en_US-tiny-low").samples)
            assert client.get(url).content[WAV_HEADER:] == wanted
            assert by_stream(client, text, "en_US-tiny-low") == wanted
        assert f'cache_hits_total{{model="en_US-tiny-low"}} {len(urls)}.0' in client.get("/metrics").text


def test_schemathesis_finds_no_fault(tmp_path, tiny_piper, models_with):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with running_server(models_with(tiny_piper), tmp_path / "data", "--api-key", "k") as server:
        command = [
            sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json",
            "--header", "X-API-Key: k", "--checks", checks,
            "--phases", "examples,coverage,fuzzing", "--max-examples", "15", "--generation-deterministic",
            "--request-timeout", str(TIMEOUT), "--suppress-health-check", "all",
        ]  # fmt: skip
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert run.returncode == 0, run.stdout[-8000:] + run.stderr
        assert "done voice=" in server.log()
        assert "Traceback" not in server.log()
