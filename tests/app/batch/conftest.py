import csv
from types import SimpleNamespace

import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime.scheduling.scheduler import Scheduler


@pytest.fixture
def cli(tmp_path, tiny_piper, models_with, capsys, monkeypatch):
    """Runs a command in `tmp_path`. Gives its exit code, its messages and what the models were asked."""
    monkeypatch.chdir(tmp_path)
    submit, spoken = Scheduler.submit, []

    def noting(self, utterance, *arguments, **options):
        task = submit(self, utterance, *arguments, **options)
        spoken.extend([] if task.cached else [utterance.segment.source])
        return task

    def run(*words):
        spoken.clear()
        code = main([*map(str, words), *run.flags])
        printed, messages = capsys.readouterr()
        return SimpleNamespace(code=code, printed=printed, messages=messages, spoken=list(spoken))

    monkeypatch.setattr(Scheduler, "submit", noting)
    run.models, run.data = models_with(tiny_piper), tmp_path / "data"
    run.flags = ["--models", str(run.models), "--data", str(run.data), "--offline", "--threads", "2"]
    return run


@pytest.fixture
def batch(cli, tmp_path):
    """Runs a job into `out`, first saving its file if given. Adds the folder's files and manifest."""

    def run(content=None, *flags, name="t.csv"):
        if content is not None:
            (tmp_path / name).write_text(content, encoding="utf-8")
        result = cli("batch", name, "-o", "out", *flags)
        result.files = {path.name: path.read_bytes() for path in tmp_path.glob("out/*") if path.is_file()}
        result.rows = list(
            csv.DictReader(result.files.pop("manifest.csv", b"").decode("utf-8-sig").splitlines())
        )
        return result

    return run
