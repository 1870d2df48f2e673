"""A server that holds the benchmark's sentences to their lengths, and prints each summary as JSON."""

import asyncio
import json
import os
import signal
import sys
import threading
from dataclasses import asdict, replace

from ...runtime.engines import Utterance
from ...runtime.request import Request
from ...runtime.scheduling.stream import Summary
from ...runtime.settings import load_settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.system.machine import peak_memory
from ...runtime.text import Segment
from ...runtime.voices.voice import Voice
from ..http.ports import listen
from ..http.server import serve
from .sentences import held_seconds


class HeldSynthesizer(Synthesizer):
    def utterance(self, request: Request, segment: Segment, voice: Voice, opening: bool) -> Utterance:
        held = held_seconds(segment.text.strip())
        return replace(super().utterance(request, segment, voice, opening), held_seconds=held)


def print_summary(summary: Summary) -> None:
    sys.stdout.write(json.dumps(asdict(summary) | {"peak_bytes": peak_memory()}) + "\n")
    sys.stdout.flush()


def stop_with_parent() -> None:
    """The pipe closes however the benchmark ends."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=stop_with_parent, daemon=True).start()
    synthesizer = HeldSynthesizer(load_settings())
    synthesizer.listeners.append(print_summary)
    asyncio.run(serve(synthesizer, listen(synthesizer.settings.host, synthesizer.settings.port)))
