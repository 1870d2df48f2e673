"""What users stored with a released version opens whole."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer
from support.cloning import hum, wav
from support.folders import work_in

RELEASED = Path(__file__).parent / "data" / "released" / "format-1"


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = shutil.copytree(RELEASED, tmp_path / "home")
    return work_in(monkeypatch, folder, folder / "models")


@pytest.fixture
def tts(home):
    with Synthesizer() as tts:
        yield tts


def test_settings(tts):
    settings = tts.settings
    assert (settings.quality, settings.chunk_tokens, settings.guidance) == ("fast", 30, 0.7)
    assert (settings.default_voices, settings.live_models) == (("英文女",), ("miniature",))


def test_every_voice_speaks(tts):
    assert {voice.id: (voice.kind, voice.gender) for voice in tts.voices()} == {
        "en_US-tiny-low/en_US-tiny-low": ("preset", None),
        "miniature/英文女": ("preset", "female"),
        "miniature/Ada": ("clone", "female"),
        "miniature/Duet": ("mix", "female"),
    }
    for voice in tts.voices():
        assert np.abs(tts.say("Hello.", voice.id).samples).max() > 0.001


def test_the_lexicon(tts):
    assert [segment.text.strip() for segment in tts.segments("qzx is ready. 重庆。")] == [
        "lunch is ready.",
        "崇庆。",
    ]


def test_the_cloning_graphs_still_serve(home):
    (home / "clip.wav").write_bytes(wav(hum(1.2)))
    assert main(["voices", "add", "Bo", "clip.wav", "--transcript", "Hello."]) == 0
    with Synthesizer() as tts:
        then, now = (tts.voice(name).arrays() for name in ("Ada", "Bo"))
    assert then.keys() == now.keys()
    for name in then:
        np.testing.assert_allclose(now[name], then[name], atol=0.01)


def test_no_finished_row_is_spoken_again(home, capsys):
    assert main(["batch", "rows.csv", "-o", "rows", "--format", "opus"]) == 0
    assert "0 made, 4 already done" in "".join(capsys.readouterr())
    for path in (RELEASED / "rows").glob("*.opus"):
        assert (home / "rows" / path.name).read_bytes() == path.read_bytes()


def test_a_changed_row_is_spoken_again(home, capsys):
    rows = home / "rows.csv"
    rows.write_text(rows.read_text("utf-8").replace("Duet,1.5", "Duet,1.25"), "utf-8")
    assert main(["batch", "rows.csv", "-o", "rows", "--format", "opus"]) == 0
    assert "1 made, 3 already done" in "".join(capsys.readouterr())
