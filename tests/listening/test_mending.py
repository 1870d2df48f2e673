"""A corrected name is heard in the book, among sentences that were not spoken again."""

import pytest
import soundfile

from cosyvoice_lite.app.cli import main

pytestmark = pytest.mark.listening


def test_whisper_hears_a_corrected_name(whisper, real_piper, models_with, tmp_path):
    (book := tmp_path / "b.md").write_text("It was late. Then Xqj opened the door. Nobody spoke.")
    folders = ["--models", str(models_with(real_piper)), "--data", str(tmp_path / "data")]

    def heard():
        assert main(["batch", str(book), "-o", str(tmp_path / "out"), *folders]) == 0
        return whisper.transcribe(*soundfile.read(tmp_path / "out" / "01.wav", dtype="float32"), "en").lower()

    assert "elizabeth" not in heard()
    assert main(["lexicon", "add", "Xqj", "Elizabeth", *folders]) == 0
    assert all(words in heard() for words in ("it was late", "elizabeth opened the door", "nobody spoke"))
