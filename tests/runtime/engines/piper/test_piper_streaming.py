"""A real Piper voice by windows, against its published graph run whole."""

import numpy as np
import onnx
import pytest

from cosyvoice_lite.app.check.sentences import sentences
from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.export.piper import convert, decoder
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines.level import KNEE, TARGET
from cosyvoice_lite.runtime.engines.loudness import loudness
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.settings import Settings
from support.parity import decibels
from support.piper import published_piper

LONG = "If you change at the junction, cross the bridge and follow the yellow signs to the harbour ferry."
UNCACHED = {"cache_memory_mb": 0, "cache_disk_mb": 0}


@pytest.fixture(scope="module")
def tts(real_piper, models_with, tmp_path_factory):
    with Synthesizer(models=models_with(real_piper), data=tmp_path_factory.mktemp("data"), **UNCACHED) as tts:
        yield tts


@pytest.fixture
def installed_anew(real_piper, tmp_path):
    def speak(request):
        add_model(real_piper.name, Settings(models=tmp_path / "models"), source=published_piper())
        with Synthesizer(models=tmp_path / "models", data=tmp_path / "data") as tts:
            return tts.open(request).collect()

    return speak


@pytest.mark.parametrize("speed", [0.5, 1, 1.5])
def test_a_stream_comes_in_pieces_and_is_the_files_take(tts, speed):
    whole, streamed = (
        tts.open(Request(LONG, speed=speed, streamed=each)).collect() for each in (False, True)
    )
    assert len(whole.chunks) == 1 < len(streamed.chunks)
    assert streamed.chunks[0].duration < streamed.duration / 8
    assert np.array_equal(whole.samples, streamed.samples)
    assert whole.words == streamed.words and len(whole.words) == len(LONG.split())


def test_windows_give_the_samples_of_the_published_graph(tts, installed_anew, monkeypatch):
    monkeypatch.setattr(convert, "split_decoder", lambda model: None)
    monkeypatch.setattr(convert, "tile_convolutions", lambda *_: None)
    exact, ours = installed_anew(Request(LONG)).samples, tts.say(LONG).samples
    unbent = np.maximum(np.abs(exact), np.abs(ours)) < KNEE
    exact, ours = exact[unbent], ours[unbent]
    assert decibels(exact, ours * (exact.std() / ours.std())) > 90


def test_the_number_of_cores_changes_no_window(tts, tmp_path):
    with Synthesizer(models=tts.settings.models, data=tmp_path, threads=1) as alone:
        assert decibels(tts.say(LONG).samples, alone.say(LONG).samples) > 90


def test_the_level_is_foreseen(tts):
    for text in [*(each.text for each in sentences("en")[:8]), "Yes.", "Okay then?"]:
        speech = tts.say(text)
        assert loudness(speech.samples, speech.sample_rate) == pytest.approx(TARGET, abs=1), text


def test_a_voice_whose_level_cannot_be_foreseen_is_made_whole(installed_anew, monkeypatch):
    monkeypatch.setattr(decoder, "MAX_ERROR", 0)
    monkeypatch.setattr(decoder, "FITTING", 1)
    speech = installed_anew(Request(LONG, streamed=True))
    assert [chunk.source.split()[-1] for chunk in speech.chunks] == ["junction,", "ferry."]
    assert loudness(speech.chunks[1].samples, speech.sample_rate) == pytest.approx(TARGET, abs=0.2)


def test_constants_are_folded_at_install_into_a_graph_for_any_processor(real_piper, tmp_path):
    add_model(real_piper.name, Settings(models=tmp_path), source=published_piper())
    graph = onnx.load(tmp_path / real_piper.name / "voice.onnx")
    assert "Constant" not in {node.op_type for node in graph.graph.node}
    assert {each.domain for each in graph.opset_import} == {"", "com.microsoft"}
    assert {node.op_type for node in graph.graph.node if node.domain} == {"FusedMatMul"}  # the tiles
