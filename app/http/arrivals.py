"""Requests that come while what they need is still being installed: a model, or the graphs for cloning."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from ...runtime.engines.family import Graphs
from ...runtime.errors import Damaged, NotFound, NoVoice, Unavailable
from ...runtime.messages import message_of
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from ...runtime.synthesizer import Synthesizer
from ..installer import Installer, Installing, Job

WAIT_SECONDS = 5.0
POLL_SECONDS = 0.5


def open_when_installed(
    synthesizer: Synthesizer, installer: Installer, request: Request, left: threading.Event
) -> Stream:
    """Open the request, waiting briefly if an install under way may bring a voice for it."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        # Read first, so that an install that ends meanwhile gets another try.
        busy = installer.busy
        models = synthesizer.models.usable() if busy else []
        try:
            return synthesizer.open(request, left)
        except Damaged:
            raise
        except (Unavailable, NoVoice, NotFound) as error:
            if not busy or (isinstance(error, NotFound) and not _may_arrive(request, synthesizer, installer)):
                error.args = (message_of(error).then(progress(installer)),)
                raise
        while installer.busy and synthesizer.models.usable() == models:
            if time.monotonic() > deadline or left.wait(POLL_SECONDS):
                raise Installing(f"No voice for this is ready yet. {progress(installer)}".strip())


def graphs_in_time(synthesizer: Synthesizer, installer: Installer) -> Callable[[Graphs], Path]:
    """How a request finds its cloning graphs. Its patience runs from now, for clones wait in line too."""
    deadline = time.monotonic() + synthesizer.settings.clone_wait_seconds
    return lambda graphs: installer.cloning_graphs(graphs, max(0.0, deadline - time.monotonic()))


def progress(installer: Installer) -> str:
    """A sentence about each install under way; empty if there is none."""
    return " ".join(job.describe() for job in _under_way(installer))


def _under_way(installer: Installer) -> list[Job]:
    return [job for job in installer.jobs() if job.state in ("running", "queued")]


def _may_arrive(request: Request, synthesizer: Synthesizer, installer: Installer) -> bool:
    """Whether an unknown voice is more likely early than mistyped."""
    model = str(request.voice).partition("/")[0]
    return any(job.name == model for job in _under_way(installer)) or not synthesizer.voices()
