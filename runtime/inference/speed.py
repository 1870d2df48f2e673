"""How quick this machine is, from a short measurement that is kept in the data folder."""

import functools
import hashlib
import math
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import DiskFull
from ..settings import Settings
from ..system import machine
from ..system.files import atomic_write
from .sessions import make_session

# An ONNX model of y = Sin(MatMul(x, w)). As in a vocoder, the product takes a little under half of the time.
PROBE = bytes.fromhex(
    "08083a6c0a130a01780a017712017022064d61744d756c3a000a0d0a0170120179220353696e3a001201675a150a017812100a0e"
    "0801120a0a0312016e0a0312016b5a150a017712100a0e0801120a0a0312016b0a0312016b62150a017912100a0e0801120a0a03"
    "12016e0a0312016b42040a00100d"
)
ROWS, WIDTH, RUNS, ROUNDS = 4000, 128, 10, 8
# Families' costs are for two cores that each take this long. It was set by timing both on a Zen 3.
REFERENCE_SECONDS = 0.0015
COUNTED_CORES = 2  # leaving out any more errs towards a voice that keeps up


def slowness(settings: Settings) -> float:
    """About how many times longer a network takes here than its family's `cost` says."""
    return _kept_slowness(settings.data, min(machine.threads_for(settings.threads), COUNTED_CORES))


def keeps_up(cost: float, settings: Settings) -> bool:
    return cost * slowness(settings) < 1


@functools.cache
def _kept_slowness(data: Path, cores: int) -> float:
    """A file for each kind of machine, since replicas may share the folder, and a volume may move."""
    kind = ascii((PROBE, ROWS, WIDTH, REFERENCE_SECONDS, machine.processor(), cores))
    path = data / "speed" / hashlib.sha256(kind.encode()).hexdigest()[:16]
    with suppress(OSError, ValueError):
        if 0 < (kept := float(path.read_bytes())) < math.inf:
            return kept
    measured = measure(cores)
    with suppress(DiskFull, OSError), atomic_write(path, durable=False) as file:
        file.write(str(measured).encode())
    return measured


def measure(cores: int) -> float:
    """In each thread's own time: other work does not count, but two threads that share a core do."""
    session, random = make_session(PROBE, 1), np.random.default_rng(0)
    inputs = {
        "x": random.standard_normal((ROWS, WIDTH), np.float32),
        "w": random.standard_normal((WIDTH, WIDTH), np.float32) / 10,
    }

    def seconds_a_run(_: int) -> float:
        session.run(None, inputs)
        start = time.thread_time()
        for _ in range(RUNS):
            session.run(None, inputs)
        return (time.thread_time() - start) / RUNS

    with ThreadPoolExecutor(cores) as pool:
        # The best round, since a virtual machine's neighbours come and go, and the result is kept.
        seconds = min(statistics.mean(pool.map(seconds_a_run, range(cores))) for _ in range(ROUNDS))
    return round(seconds / REFERENCE_SECONDS * COUNTED_CORES / cores, 2)
