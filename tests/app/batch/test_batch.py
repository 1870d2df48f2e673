"""A batch driven from Python, as a server drives it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from cosyvoice_lite.app.batch.batch import Batch
from cosyvoice_lite.app.batch.options import BatchOptions
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.errors import BadInput, Cancelled
from cosyvoice_lite.runtime.scheduling.scheduler import Scheduler
from cosyvoice_lite.runtime.threads import Cancellation


def statuses(batch):
    return [result.status for _, result in batch.rows()]


def test_a_batch_is_listed_watched_cancelled_and_resumed_in_silence(cli, monkeypatch, capsys):
    Path("l.txt").write_text("One.\nTwo.\nSix.\n")
    read, waiting, cancellation, told, seen = Scheduler.read, threading.Event(), Cancellation(), [], []
    given = Path("l.txt"), Path("out"), BatchOptions(format="m4b"), told.append

    def watch(step, done, total):
        seen.append((step.values["done"], done / total))

    def never_the_second(self, task, index, gave_up):
        if seen[-1][0] == 1:
            waiting.set()
            while not gave_up():
                threading.Event().wait(0.01)
            raise Cancelled("cancelled")
        return read(self, task, index, gave_up)

    with Synthesizer(models=cli.models, data=cli.data) as tts, ThreadPoolExecutor() as pool:
        with closing(Batch(*given)) as batch, monkeypatch.context() as patch:
            assert statuses(batch) == ["pending"] * 3 and not Path("out").exists()
            assert batch.joined == Path("out/l.m4b")
            patch.setattr(Scheduler, "read", never_the_second)
            running = pool.submit(cancellation.run, lambda: batch.run(tts, watch))
            assert waiting.wait(200)
            assert (statuses(batch), seen[-1]) == (["done", "pending", "pending"], (1, 1 / 3))
            cancellation.cancel()
            assert isinstance(running.exception(200), Cancelled) and tts.scheduler.requests == 0
        with closing(Batch(*given)) as batch:
            assert batch.run(tts, watch) == {"kept": 1, "made": 2}
            assert batch.joined.exists() and seen[-1] == (3, 1)
    assert "as a list" in str(told[0]) and capsys.readouterr() == ("", "")


@pytest.mark.parametrize("wrong", [{"format": "mp4"}, {"captions": ["ass"]}, {"kind": "poem"}])
def test_options_are_checked_without_argparse(wrong):
    with pytest.raises(BadInput, match=f"{next(iter(wrong))}.*(wav|srt|table)"):
        BatchOptions(**wrong)
