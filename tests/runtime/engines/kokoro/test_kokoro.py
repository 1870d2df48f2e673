"""Installing and running Kokoro: a generated graph with its inputs, and the real one."""

import json

import numpy as np
import onnx.parser
import pytest

from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.export.kokoro import convert as kokoro
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines import Report, Utterance
from cosyvoice_lite.runtime.engines.kokoro.engine import Kokoro, phonemise
from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.models import read_model
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.system import machine
from cosyvoice_lite.runtime.text.reader import read
from cosyvoice_lite.runtime.text.segment import Run, Segment
from cosyvoice_lite.runtime.voices.voice import presets
from support.kokoro import hub_layout, real_kokoro
from support.parity import decibels

VOCABULARY = "$ .,həlˈOwɜɹd"
# One sample for each id: the id, plus the style's first number, plus a phase of 0/0. Far beyond ±1.
GRAPH = """
<ir_version: 8, opset_import: ["" : 15]>
echo (int64[1, n] input_ids, float[1, 256] style, float[1] speed) => (float[1, n] waveform)
<int64[1] first = {0}>
{
    ids = Cast<to = 1>(input_ids)
    offset = Gather<axis = 1>(style, first)
    nothing = Sub(speed, speed)
    ratio = Div(nothing, nothing)
    phase = Atan(ratio)
    waveform = Sum(ids, offset, phase)
}
"""


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    for name in ("onnx", "voices"):
        (folder / name).mkdir(parents=True)
    onnx.save(onnx.parser.parse_model(GRAPH), folder / kokoro.MODEL)
    vocabulary = {symbol: number for number, symbol in enumerate(VOCABULARY)}
    (folder / kokoro.TOKENIZER).write_text(json.dumps({"model": {"vocab": vocabulary}}))
    for name in ("am_adam", "zf_xiaoxiao", "am_michael", "ff_siwis"):
        np.arange(1, 511, dtype="<f4").repeat(256).tofile(folder / "voices" / f"{name}.bin")
    return folder


@pytest.fixture
def echo(source, tmp_path):
    return add_model("kokoro", Settings(models=tmp_path / "models", offline=True), source=source)


def speak(model, text):
    """Straight to the engine, since the text reader would cut a long sentence first."""
    report, utterance = Report(), Utterance(Segment((Run(text, "en"),), "en", text), presets(model)[0])
    steps = Kokoro(model, Settings()).speak(utterance, report)
    return np.concatenate([step.samples for step in steps if step.samples is not None]), [
        str(each).partition(" Add a")[0] for each in report.warnings
    ]


def test_voices_of_each_language_come_best_first(echo):
    assert [(voice.name, voice.language, voice.gender) for voice in echo.presets] == [
        ("am_michael", "en", "male"),
        ("am_adam", "en", "male"),
        ("zf_xiaoxiao", "zh", "female"),
        ("ff_siwis", "fr", "female"),
    ]


def test_the_style_is_that_of_the_length(echo):
    samples, warnings = speak(echo, "Hello.")
    raw = np.array([VOCABULARY.index(each) for each in "$həlˈO.$"]) + len("həlˈO.")
    assert samples == pytest.approx(raw)
    assert not warnings


def test_more_phonemes_than_fit_are_all_spoken(echo):
    samples, _ = speak(echo, "Hello world, " * 99 + "hello world.")
    phonemes, pieces = len("həlˈO wˈɜɹld, ") * 100 - 1, 3
    assert len(samples) == phonemes - (pieces - 1) + 2 * pieces  # less a space at each cut, plus the ends


def test_letters_and_sounds_that_it_lacks_are_reported(echo):
    assert speak(echo, "Hello 안녕 worlds.")[1] == [
        "kokoro/am_michael cannot say “안녕”, which was left out.",
        "kokoro/am_michael cannot say the sound “z”, which was left out.",
    ]


@pytest.mark.parametrize(
    ("pattern", "content", "cause"),
    [
        ("voices/*", None, "has no voices"),
        ("onnx/*", None, "has no onnx/model.onnx"),
        ("onnx/*", b"<html>", "not in the ONNX format"),
        ("voices/am_adam.bin", bytes(4096), "am_adam.bin is truncated"),
        ("voices/am_adam.bin", b"version https://git-lfs.github.com/spec/v1\n", "git-lfs"),
        ("tokenizer.json", b"{}", "lacks model.vocab"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_missing_or_damaged_file_is_named(source, tmp_path, pattern, content, cause):
    for path in source.glob(pattern):
        path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(BadInput, match=cause):
        kokoro.convert(source, tmp_path)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    with Synthesizer(
        models=real_kokoro().parent, data=tmp_path_factory.mktemp("data"), cache_memory_mb=0, cache_disk_mb=0
    ) as tts:
        yield tts


@pytest.mark.slow
@pytest.mark.parametrize(
    ("voice", "text"),
    [("bf_emma", "Good morning."), ("zf_xiaoxiao", "打开Google。"), ("jf_alpha", "おはよう。")],
)
def test_the_real_model_starts_at_once_and_repeats_itself(real, voice, text):
    speech = real.say(text, voice)
    assert speech.warnings == ()
    assert 0.5 < speech.duration < 3
    assert 0.1 < np.abs(speech.samples).max() <= 1
    assert np.abs(speech.samples[: speech.sample_rate // 4]).max() > 0.02
    assert np.array_equal(speech.samples, real.say(text, voice).samples)


@pytest.mark.slow
def test_our_generator_gives_the_published_ones_samples(tmp_path, monkeypatch):
    monkeypatch.setattr(kokoro, "has_generator", lambda model: False)
    whole = add_model("kokoro", Settings(models=tmp_path), source=hub_layout())
    for text in ("Hi.", "The weather is fine today, and the boats are out."):
        exact, ours = (speak(model, text)[0] for model in (whole, read_model(real_kokoro())))
        assert decibels(exact, ours) > 60


def test_a_long_sentence_leaves_no_working_memory_behind(real):
    real.say("Hello there.", "af_nicole")
    before = machine.used_memory()
    speech = real.say("and then we walked along the river past the mill " * 3, "af_nicole")
    assert speech.duration > 10
    assert machine.used_memory() - before < 120 * machine.MB


@pytest.mark.slow
@pytest.mark.parametrize("speed", [0.25, 4])
def test_the_real_model_follows_the_speed(real, speed):
    usual, changed = (real.say("The weather is fine today.", "af_heart", speed=each) for each in (1, speed))
    assert changed.duration * speed == pytest.approx(usual.duration, rel=0.15)


@pytest.mark.slow
def test_the_real_vocabulary_has_every_phoneme_of_the_check_sentences(real):
    from cosyvoice_lite.app.check.sentences import sentences

    texts = [sentence.text for language in ("en", "zh", "ja") for sentence in sentences(language)]
    made = [
        phonemise(each, british=british)
        for text in texts
        for each in read([text])
        for british in (False, True)
    ]
    assert not any(each.unread for each in made)
    assert {each for phonemes in made for each in phonemes.text} <= real.models.get("kokoro").config[
        "vocabulary"
    ].keys()
