"""One install in a process of its own, whose memory goes back to the system and whose crash harms no server.

    python -m cosyvoice_lite.export.install.child MODELS NAME replace|keep SERVER_PID

It writes a JSON line for each step, and dies when the server does.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from ...runtime.errors import SpeechError
from ...runtime.messages import Message, message_of
from ...runtime.settings import Settings
from ...runtime.system.machine import wait_for_exit

LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)
REPORT_SECONDS = 0.2


class _Reporter:
    def __init__(self) -> None:
        self._output = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)  # whatever a library prints must not be taken for a report
        self._step: object = None
        self._when = 0.0

    def __call__(self, what: Message, done: int, total: int) -> None:
        step = (what, done > 0)
        if step != self._step or done == total or time.monotonic() - self._when > REPORT_SECONDS:
            self._step, self._when = step, time.monotonic()
            self.send(what, done, total)

    def send(self, what: Message, *counts: int) -> None:
        """With no counts, it is why the install failed."""
        self._output.write(json.dumps([what.note(), *counts]) + "\n")


def _die_with(server: int) -> None:
    wait_for_exit(server)
    os._exit(1)


def main(models: str, name: str, existing: str, server: str) -> int:
    threading.Thread(target=_die_with, args=[int(server)], daemon=True).start()
    with suppress(OSError):  # speech comes first, for the cores and for memory
        Path("/proc/self/oom_score_adj").write_text("1000")
    with suppress(psutil.Error):
        psutil.Process().nice(LOW_PRIORITY)
    from .cloning import all_graphs, cloning_graphs
    from .models import add_model

    report, settings = _Reporter(), Settings(models=Path(models))
    try:
        if graphs := all_graphs().get(name):
            cloning_graphs(graphs, settings, progress=report)
        else:
            add_model(name, settings, progress=report, replace=existing == "replace")
    except (SpeechError, OSError, MemoryError) as error:
        report.send(Message("out_of_memory") if isinstance(error, MemoryError) else message_of(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
