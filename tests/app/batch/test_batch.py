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


def statuses(batch):
    return [result.status for _, result in batch.rows()]


def test_a_batch_is_listed_watched_cancelled_and_resumed_in_silence(cli, monkeypatch, capsys):
    Path("l.txt").write_text("One.\nTwo.\nSix.\n")
    options, read, waiting = (
        BatchOptions(Path("l.txt"), Path("out"), format="m4b"),
        Scheduler.read,
        threading.Event(),
    )

    def never_the_second(self, task, index, gave_up):
        if batch.progress.concluded == 1:
            waiting.set()
            while not gave_up():
                threading.Event().wait(0.01)
            raise Cancelled("The stream is closed.")
        return read(self, task, index, gave_up)

    with Synthesizer(models=cli.models, data=cli.data) as tts, ThreadPoolExecutor() as pool:
        with closing(Batch(options)) as batch, monkeypatch.context() as patch:
            assert (statuses(batch), batch.joined, Path("out").exists()) == (
                ["pending"] * 3,
                Path("out/l.m4b"),
                False,
            )
            patch.setattr(Scheduler, "read", never_the_second)
            running = pool.submit(batch.run, tts)
            assert waiting.wait(200)
            assert (statuses(batch), batch.progress.fraction) == (["done", "pending", "pending"], 1 / 3)
            batch.cancel()
            assert isinstance(running.exception(200), Cancelled) and tts.scheduler.requests == 0
        with closing(Batch(options)) as batch:
            assert batch.run(tts) == {"kept": 1, "made": 2}
            assert batch.joined.exists() and batch.progress.fraction == 1
    assert "as a list" in batch.progress.messages[0] and capsys.readouterr() == ("", "")


@pytest.mark.parametrize("wrong", [{"format": "mp4"}, {"captions": ["ass"]}, {"kind": "poem"}])
def test_options_are_checked_without_argparse(wrong):
    with pytest.raises(BadInput, match=f"{next(iter(wrong))} must be one of"):
        BatchOptions(Path("l.txt"), Path("out"), **wrong)
