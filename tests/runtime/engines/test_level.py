"""One loudness for every voice. ffmpeg's ebur128 is the independent meter."""

import json
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines import Report, Step, Utterance
from cosyvoice_lite.runtime.engines.level import CEILING, TARGET, Levelled, levelled
from cosyvoice_lite.runtime.engines.loudness import loudness
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.text.reader import read
from cosyvoice_lite.runtime.voices.mixing import mix
from cosyvoice_lite.runtime.voices.voice import Voice
from support.kokoro import real_kokoro

RATE = 16_000


def ebur128(samples, rate):
    command = ["ffmpeg", "-f", "f32le", "-ar", str(rate), "-i", "-", "-af", "ebur128", "-f", "null", "-"]
    log = subprocess.run(
        command, input=samples.astype("<f4").tobytes(), capture_output=True, check=True
    ).stderr
    return float(re.findall(rb"I: +(\S+) LUFS", log)[-1])


def tone(peak, hertz=1000, rate=RATE):
    return (peak * np.sin(2 * np.pi * hertz * np.arange(2 * rate) / rate)).astype(np.float32)


@pytest.mark.parametrize(("hertz", "rate"), [(80, 16_000), (1000, 22_050), (6000, 24_000)])
def test_the_meter_agrees_with_ffmpeg(hertz, rate):
    samples = np.concatenate([tone(peak, hertz, rate) for peak in (0.3, 0, 0.01, 0.2)])
    assert loudness(samples, rate) == pytest.approx(ebur128(samples, rate), abs=0.2)


def test_silence_stays_silent_and_peaks_are_bent():
    silence = np.zeros(100, np.float32)
    assert not levelled(silence, loudness(silence, RATE)).any()
    ramp = np.linspace(-1.3, 1.3, 100, dtype=np.float32)
    bent = levelled(ramp, TARGET)
    assert np.abs(bent).max() < CEILING
    assert (np.diff(bent) > 0).all()
    assert np.array_equal(bent[30:70], ramp[30:70])


class Streaming:
    """Its second chunk is half as strong as its first."""

    sessions, memory, reentrant = None, 0, False

    def __init__(self):
        self.sentences = 0

    def speak(self, utterance, report):
        self.sentences += 1
        for share in (1, 0.5):
            yield Step("voice", tone(share * float(utterance.voice.name)))


def speak(engine, name):
    voice = Voice(
        SimpleNamespace(revision="", levels={}, sample_rate=RATE, engine="piper"),
        name,
        "en",
    )
    steps = engine.speak(Utterance(next(read(["Hello."])), voice), Report())
    return [step.samples for step in steps if step.samples is not None]


def test_a_voice_has_one_gain_which_is_measured_once(tmp_path):
    inner = Streaming()
    for name in ("0.05", "0.9", "0.05"):
        first, second = speak(Levelled(inner, Settings(data=tmp_path)), name)
        assert loudness(np.concatenate([first, second]), RATE) == pytest.approx(TARGET, abs=0.1)
        assert second == pytest.approx(first / 2, abs=1e-6)
    assert inner.sentences == 3 + 2


def test_a_known_preset_is_not_measured(tmp_path):
    inner = Streaming()
    first, _ = speak(Levelled(inner, Settings(data=tmp_path), {"0.1": TARGET - 6.02}), "0.1")
    assert (first.max(), inner.sentences) == (pytest.approx(0.2, abs=1e-3), 1)


def test_an_export_measures_its_presets_as_a_first_request_would(tiny_cosyvoice, models_with, tmp_path):
    def say(models, data):
        with Synthesizer(models=models, data=tmp_path / data) as tts:
            return tts.say("Hi.", "英文女", quality="fast").samples, (tmp_path / data / "levels").exists()

    manifest = models_with(tiny_cosyvoice) / tiny_cosyvoice.name / "manifest.json"
    described = json.loads(manifest.read_bytes())
    assert list(described.pop("levels")) == [voice["name"] for voice in described["voices"]]
    manifest.write_text(json.dumps(described))
    (ours, probed), (late, probed_late) = say(tiny_cosyvoice.parent, "a"), say(manifest.parents[1], "b")
    assert (probed, probed_late) == (False, True) and np.array_equal(ours, late)


def test_a_voice_is_measured_when_it_is_saved(tiny_cosyvoice, tmp_path):
    with Synthesizer(models=tiny_cosyvoice.parent, data=tmp_path, steps=1) as tts:
        tts.save_voice(mix(tts, "Duet", {"英文女": 1, "英文男": 1}).voice)
        tts.saved_voices.save(mix(tts, "Late", {"英文女": 2, "英文男": 1}).voice, tts.models.usable())
    with Synthesizer(models=tiny_cosyvoice.parent, data=tmp_path, steps=1) as tts:
        summaries = []
        tts.listeners.append(summaries.append)
        tts.say("Hi.", "Duet"), tts.say("Hi.", "Late")
    assert ["level" in summary.stages for summary in summaries] == [False, True]


def test_a_damaged_record_or_an_unwritable_folder_does_no_harm(tmp_path):
    [expected, _] = speak(Levelled(Streaming(), Settings(data=tmp_path)), "0.3")
    [record] = (tmp_path / "levels").iterdir()
    record.write_bytes(b"\xff")
    for data in (tmp_path, record):
        assert np.array_equal(speak(Levelled(Streaming(), Settings(data=data)), "0.3")[0], expected)


@pytest.mark.slow
def test_real_voices_are_within_one_and_a_half_lu(real_piper, models_with, tmp_path):
    english = "Your parcel came this morning, and a neighbour took it in for you."
    with Synthesizer(models=real_kokoro().parent, data=tmp_path) as tts:
        mixed = mix(tts, "mixed", {"af_nova": 2, "am_adam": 1}).voice
        requests = [Request(english, voice) for voice in (real_piper.name, "af_heart", "af_nova", mixed)]
        requests.append(Request("你的包裹今天早上到了，邻居帮你收下了。", "zf_xiaoxiao"))
        speeches = [tts.open(request).collect() for request in requests]
    released = Path(__file__).parents[2] / "data/released/format-1/models/miniature"
    with Synthesizer(models=models_with(released), data=tmp_path) as tts:
        speeches.append(tts.say("The party at the station was moved to Thursday afternoon."))
    levels = [ebur128(speech.samples, speech.sample_rate) for speech in speeches]
    print(levels)
    assert max(levels) - min(levels) <= 1.5
    assert all(np.abs(speech.samples).max() < CEILING for speech in speeches)
