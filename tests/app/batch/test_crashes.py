"""Jobs as real processes, which get killed."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile

from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.text import Lexicon

pytestmark = pytest.mark.slow
APP = Path(__file__).parents[3] / "app.py"
TIMEOUT = 600  # seconds


@contextmanager
def running(*words, **options):
    with subprocess.Popen([sys.executable, *map(str, words)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)


def write_table(count):
    Path("t.csv").write_text("id,text\n" + "".join(f"r{n},Row {n}.\n" for n in range(count)))


def stamps():
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in Path("out").glob("*.wav")}


def holds(count):
    return lambda: len(list(Path("out").glob("*.wav"))) >= count


def assert_each_file_is_its_row(cli, count):
    expected = {".batch", "manifest.csv", *(f"r{n}.wav" for n in range(count))}
    assert {path.name for path in Path("out").iterdir()} == expected
    with Synthesizer(models=cli.models, data=cli.data, threads=1, cache_disk_mb=0) as tts:
        for n in range(count):
            heard = soundfile.read(f"out/r{n}.wav")[0]
            np.testing.assert_allclose(heard, tts.say(f"Row {n}.").samples, atol=1e-4)


def test_a_table_killed_twice_yields_each_file_once_and_whole(cli):
    write_table(1000)
    finished = {}
    for count in (300, 650):
        with running(APP, "batch", "t.csv", "-o", "out", *cli.flags) as job:
            wait_until(holds(count), job)
        assert job.returncode == -9 and finished.items() <= stamps().items()
        finished = stamps()
    last = cli("batch", "t.csv", "-o", "out")
    assert last.code == 0 and 1000 - len(finished) - len(last.spoken) in (
        0,
        1,
    )  # a kept sentence, not yet a file
    assert finished.items() <= stamps().items()
    assert_each_file_is_its_row(cli, 1000)


@pytest.fixture
def scheduler():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address=None, processes=True
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def worker(scheduler, home):
    """In a folder of its own, where the path of the job's output leads nowhere."""
    home.mkdir()
    flags = ["--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", "--no-dashboard"]
    environment = os.environ | {"COSYVOICE_LITE_THREADS": "1"}
    return running(
        "-m", "distributed.cli.dask_worker", scheduler.scheduler.address, *flags, cwd=home, env=environment
    )


def test_a_cluster_finishes_the_job_though_a_worker_is_killed(cli, scheduler, tmp_path):
    write_table(200)
    Lexicon(cli.data / "lexicon.json").add("Row", "Line")  # which the workers do not have
    words = ["batch", "t.csv", "-o", "out", *cli.flags, "--cluster", scheduler.scheduler.address]
    with ExitStack() as stack:
        workers = [stack.enter_context(worker(scheduler, tmp_path / name)) for name in "ab"]
        scheduler.wait_for_workers(2, TIMEOUT)
        first = next(address for address, pid in scheduler.run(os.getpid).items() if pid == workers[0].pid)
        job = stack.enter_context(running(APP, *words))
        wait_until(holds(40), job)
        workers[0].send_signal(signal.SIGSTOP)  # so that it surely dies with sentences in hand
        wait_until(lambda: scheduler.processing([first])[first] or scheduler.has_what([first])[first], job)
        assert not holds(200)()
        workers[0].kill()
        assert job.wait(TIMEOUT) == 0
    assert_each_file_is_its_row(cli, 200)
    assert cli("batch", "t.csv", "-o", "out").spoken == []
