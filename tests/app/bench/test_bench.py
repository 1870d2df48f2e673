"""That the benchmarks run and add up. No figure is held to a speed here."""

import json
import tomllib

import pytest

from cosyvoice_lite.app.bench.measure import first_voices
from cosyvoice_lite.app.bench.rig import rig
from cosyvoice_lite.app.bench.sentences import SENTENCES
from cosyvoice_lite.app.cli import main
from cosyvoice_lite.app.commands.tune import Measurement, best
from cosyvoice_lite.runtime.settings import load_settings
from cosyvoice_lite.runtime.text.reader import read
from support.server import TIMEOUT


@pytest.mark.parametrize("language", SENTENCES)
def test_each_held_sentence_reaches_the_engine_as_written(language):
    sentences = list(SENTENCES[language])
    assert [segment.text.strip() for segment in read([" ".join(sentences)])] == sentences


def test_bench_holds_a_sentence_to_five_seconds_and_splits_its_time_by_stage(tiny_cosyvoice, capsys):
    flags = ["--models", str(tiny_cosyvoice.parent), "--runs", "1", "--parts", "sentence", "--steps", "1"]
    assert main(["bench", "--json", *flags]) == 0
    figures = json.loads(capsys.readouterr().out)
    audio = (figures["first_request_s"] - figures["loading_s"]) / figures["sentence_rtf"]
    assert audio == pytest.approx(5, rel=0.05)
    stages = [figures[f"sentence_rtf_{stage}"] for stage in ("lm", "flow", "vocoder")]
    assert 0 < sum(stages) <= figures["sentence_rtf"] + 0.002
    assert figures["peak_mb"] >= figures["sentence_peak_mb"] > 20


def test_the_benchmarks_server_stops_when_its_parent_is_gone(tiny_piper):
    settings = load_settings(models=tiny_piper.parent)
    with rig(settings, first_voices(settings)[0]) as server:
        assert server.speak("Hello.").audio_seconds
        server.process.stdin.close()  # as the system does for a parent that is killed
        assert server.process.wait(TIMEOUT) == 0


def test_tune_prints_settings_that_load(tiny_piper, tmp_path, capsys):
    assert main(["tune", "--models", str(tiny_piper.parent)]) == 0
    report, _, saved = capsys.readouterr().out.rpartition(":\n\n")
    assert all(goal in report for goal in ("lowest latency", "most throughput", "least memory"))
    (tmp_path / "settings.toml").write_text(saved)
    assert list(load_settings(data=tmp_path).live_models) == tomllib.loads(saved)["live_models"]


def test_tune_keeps_the_present_settings_unless_a_change_clearly_gains():
    present, other = Measurement({}, 1.0, 1.0, 500), Measurement({"threads": 1}, 0.98, 0.8, 600)
    assert [best([present, other], figure) for figure in ("first_audio", "rtf")] == [present, other]
