"""Whisper listens to CosyVoice's whole path, on the trained miniature."""

import pytest

from cosyvoice_lite.app.check import sentences, trials
from cosyvoice_lite.app.check.scoring import score
from cosyvoice_lite.export.install.models import export_model
from support.listening import BASE, check, from_file, from_pcm
from support.miniature import CHECKPOINT, SENTENCES, VOICE
from support.server import running_server

pytestmark = pytest.mark.listening

HEARD = SENTENCES[:8]  # they fit in one of Whisper's windows
TEXT = " ".join(HEARD)
MAX_ERRORS = 0.15


@pytest.fixture(scope="module")
def speaking(tmp_path_factory):
    models = export_model(CHECKPOINT, tmp_path_factory.mktemp("models") / "miniature").folder.parent
    with running_server(models, tmp_path_factory.mktemp("data")) as server:
        yield server.client


def assert_understood(whisper, samples, rate):
    result = score(TEXT, whisper.transcribe(samples, rate, "en"), "en")
    print(f"{result.errors} of {result.length} words in {len(samples) / rate:.1f} s")
    assert result.rate <= MAX_ERRORS, result.mistakes


@pytest.mark.parametrize("asked", [{"quality": "best"}, {"quality": "fast"}, {"speed": 1.5}], ids=str)
def test_whole_speech_is_understood(speaking, whisper, asked):
    reply = speaking.post("/api/tts", json={"text": TEXT, "voice": VOICE, **asked}).json()
    assert_understood(whisper, *from_file(speaking.get(reply["audio_url"]).content))


def test_streamed_speech_is_understood(speaking, whisper):
    reply = speaking.post("/api/tts/stream", json={"text": TEXT, "voice": VOICE, "format": "pcm", "seed": 1})
    assert_understood(whisper, *from_pcm(reply.content, int(reply.headers["X-Sample-Rate"])))


def test_check_passes_the_checkpoint_at_each_precision_and_quality(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(trials, "sentences", lambda _: [sentences.Sentence(text, text) for text in HEARD[:6]])
    flags = ["--checkpoint", str(CHECKPOINT), "--quality", "best", "fast", "--limit", "15"]
    code, rows = check(capsys, tmp_path, *flags, "--whisper", BASE)
    assert [(row[0], row[1], row[2], row[-1]) for row in rows] == [
        (VOICE, precision, quality, "pass") for precision in ("int8", "fp32") for quality in ("best", "fast")
    ]
    assert code == 0
