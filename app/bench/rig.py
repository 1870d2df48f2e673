"""A server of the benchmark's own, on loopback, and timed requests to it."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from ...runtime.errors import SpeechError
from ...runtime.messages import verbatim
from ...runtime.settings import PREFIX, ServerSettings, Settings
from ...runtime.voices.voice import Voice

HOST = "127.0.0.1"
START_TIMEOUT = 120  # seconds


@dataclass(frozen=True)
class Timing:
    seconds: float
    audio_seconds: float
    stages: dict[str, float]  # seconds of work
    first_audio: float
    silence: float  # for which a player that starts at once would have nothing to play

    @property
    def rtf(self) -> float:
        return self.seconds / self.audio_seconds


class Rig:
    def __init__(self, process: "subprocess.Popen[bytes]", port: int, voice: Voice) -> None:
        self.process, self.port, self.voice = process, port, voice
        self.start_up = 0.0
        self.peak_bytes = 0

    def speak(self, *texts: str, streamed: bool = False, seed: int = 0) -> Timing:
        """Each text from a client of its own, all at once."""
        started = time.perf_counter()
        with ThreadPoolExecutor(len(texts)) as clients:
            firsts, silences = zip(
                *clients.map(lambda text: self._request(text, streamed, seed=seed), texts), strict=True
            )
        seconds = time.perf_counter() - started
        summaries = self._summaries(len(texts))
        stages = {
            name: sum(each["stages"].get(name, 0) for each in summaries) for name in summaries[0]["stages"]
        }
        return Timing(
            seconds, sum(each["audio_seconds"] for each in summaries), stages, min(firsts), max(silences)
        )

    def first_audio(self, text: str) -> float:
        """Seconds to the first streamed samples, on which the client leaves."""
        seconds, _ = self._request(text, streamed=True, leave=True)
        self._summaries(1)
        return seconds

    def _request(
        self, text: str, streamed: bool, *, leave: bool = False, seed: int = 0
    ) -> tuple[float, float]:
        """Seconds to the first audio, and those of silence after it."""
        body = {"text": text, "voice": self.voice.id, "seed": seed, "format": "pcm" if streamed else "wav"}
        started = time.perf_counter()
        with closing(HTTPConnection(HOST, self.port)) as client:
            client.request("POST", "/api/tts/stream" if streamed else "/api/tts", json.dumps(body))
            if (reply := client.getresponse()).status != 200:
                raise SpeechError(verbatim(json.load(reply)["message"]))
            pieces = iter(reply.read1, b"")
            bytes_a_second = 2 * self.voice.model.sample_rate
            sound = len(next(pieces)) / bytes_a_second
            first, silence = time.perf_counter() - started, 0.0
            for piece in () if leave else pieces:
                silence = max(silence, time.perf_counter() - started - first - sound)
                sound += len(piece) / bytes_a_second
        return first, silence

    def _summaries(self, count: int) -> Sequence[dict[str, Any]]:
        assert self.process.stdout
        summaries = [json.loads(self.process.stdout.readline()) for _ in range(count)]
        self.peak_bytes = max(summary["peak_bytes"] for summary in summaries)
        return summaries


@contextmanager
def rig(settings: Settings, voice: Voice) -> Iterator[Rig]:
    """A newly started server with these settings, less its cache and whatever concerns serving others."""
    with socket.create_server((HOST, 0)) as spare:
        port = spare.getsockname()[1]
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryFile() as log:
        for kept in ("voices", "levels"):
            Path(data, kept).symlink_to(settings.data.resolve() / kept)
        own = settings.but(data=Path(data), offline=True, cache_memory_mb=0, cache_disk_mb=0)
        command = [sys.executable, "-P", "-m", f"{__package__}.held_server"]
        started = time.perf_counter()
        with subprocess.Popen(
            command, env=_environment(own, port), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        ) as process:
            try:
                running = Rig(process, port, voice)
                while not _answers(port, "/health"):
                    if process.poll() is not None or time.perf_counter() - started > START_TIMEOUT:
                        log.seek(0)
                        raise SpeechError("bench_no_start", log=log.read().decode(errors="replace"))
                    time.sleep(0.01)
                running.start_up = time.perf_counter() - started
                _answers(port, "/ready")
                yield running
            except (ConnectionError, HTTPException) as error:
                raise SpeechError("bench_no_answer", cause=error) from error
            finally:
                process.terminate()


def _answers(port: int, path: str) -> bool:
    with suppress(ConnectionError, HTTPException), closing(HTTPConnection(HOST, port)) as client:
        client.request("GET", path)
        return client.getresponse().status == 200
    return False


def _environment(settings: Settings, port: int) -> dict[str, str]:
    values = {name: value for name, value in settings if name not in ServerSettings.model_fields}
    ours = {
        PREFIX + name.upper(): ",".join(value) if isinstance(value, tuple) else str(value)
        for name, value in (values | {"port": port}).items()
    }
    return {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)} | ours
