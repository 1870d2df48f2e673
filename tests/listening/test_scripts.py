"""A script in two voices, and a corrected name."""

import numpy as np
import pytest

from cosyvoice_lite.app.check.scoring import score
from cosyvoice_lite.runtime import Synthesizer
from support.kokoro import real_kokoro

pytestmark = pytest.mark.listening


@pytest.fixture(scope="module")
def tts(models_with, real_piper, tmp_path_factory):
    with Synthesizer(
        models=models_with(real_piper, real_kokoro()), data=tmp_path_factory.mktemp("data")
    ) as tts:
        tts.piper = real_piper.name
        yield tts


def pitch(chunk):
    """The median over its loud frames, by autocorrelation."""
    size, rate = chunk.sample_rate // 25, chunk.sample_rate
    frames = chunk.samples[: len(chunk.samples) // size * size].reshape(-1, size)
    loud = frames[frames.std(axis=1) > frames.std()]
    likeness = np.fft.irfft(abs(np.fft.rfft(loud, 2 * size)) ** 2)[:, rate // 300 : rate // 70]
    return np.median(rate / (likeness.argmax(axis=1) + rate // 300))


def test_a_script_in_two_voices_of_two_engines(tts, whisper):
    script = """<speak><p>You are <say-as interpret-as="ordinal">3</say-as> in the line.</p>
        <voice name="am_adam"><prosody rate="90%">Thank you,
        I can <sub alias="wait outside">w/o</sub>.</prosody></voice>
        </speak>"""
    speech = tts.say(script, tts.piper)
    heard = whisper.transcribe(speech.samples, speech.sample_rate, "en")
    first, _, second = speech.chunks
    print(heard, pitch(first), pitch(second))
    assert speech.warnings == ()
    assert speech.sample_rate != tts.voice("am_adam").model.sample_rate
    assert score("You are third in the line. Thank you, I can wait outside.", heard, "en").rate <= 0.1
    assert pitch(first) > 1.25 * pitch(second)


def test_a_name_is_corrected_inline_and_in_the_lexicon(tts, whisper):
    def hear(text, voice):
        speech = tts.say(text, voice)
        assert speech.warnings == ()
        print(heard := whisper.transcribe(speech.samples, speech.sample_rate, "en"))
        return heard

    assert "Rory" not in hear("Please call Ruairidh today.", tts.piper)
    assert "Rory" in hear('Please call <phoneme ph="ˈɹɔːɹi">Ruairidh</phoneme> today.', tts.piper)
    tts.lexicon.add("Ruairidh", "/ˈrɔː.ri/")
    assert "Rory" in hear("Please call Ruairidh today.", "af_heart")
