"""Kokoro's further languages, and English that espeak alone misreads. The sentences are model-written."""

import pytest

from cosyvoice_lite.app.check.scoring import score
from cosyvoice_lite.app.check.whisper import Whisper, exported
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.settings import Settings
from support.kokoro import real_kokoro
from support.listening import DATA

pytestmark = pytest.mark.listening


@pytest.fixture(scope="module")
def tts(tmp_path_factory):
    with Synthesizer(models=real_kokoro().parent, data=tmp_path_factory.mktemp("data")) as tts:
        yield tts


@pytest.mark.parametrize(
    ("voice", "text"),
    [
        ("ef_dora", "Mi hermana compró 25 libros en la ciudad."),
        ("ff_siwis", "Ma sœur a acheté 25 livres dans la ville."),
        ("if_sara", "Mia sorella ha comprato 25 libri in città."),
        ("pf_dora", "A minha irmã comprou 25 livros na cidade."),
    ],
)
def test_whisper_hears_the_language_and_its_number(tts, whisper, voice, text):
    speech, language = tts.say(text, voice), tts.voice(voice).language
    heard = whisper.transcribe(speech.samples, speech.sample_rate, language)
    print(heard, score(text, heard, language).rate)
    assert speech.warnings == ()
    assert score(text, heard, language).rate <= 0.1
    assert "25" in heard.replace("20 e 5", "25")


def test_whisper_hears_hindi(tts):
    """whisper-base writes Hindi in Urdu's letters, so this takes the next size."""
    text = "मेरी बहन ने आज 25 किताबें खरीदी हैं। वह हर दिन शाम को घर पर काम करती है।"
    said = text.replace("25", "पच्चीस")  # Whisper writes this number as a word
    speech = tts.say(text, "hf_alpha")
    heard = Whisper(exported("openai/whisper-small", Settings(data=DATA))).transcribe(
        speech.samples, speech.sample_rate, "hi"
    )
    print(heard, score(said, heard, "hi").rate)
    assert speech.warnings == ()
    assert score(said, heard, "hi").rate <= 0.25


def test_capitals_and_stammers_are_heard_as_words(tts, whisper):
    speech = tts.say("IT WAS late, and ALL OF US knew. W-what is your PIN?", "af_heart")
    heard = whisper.transcribe(speech.samples, speech.sample_rate, "en")
    assert score("It was late, and all of us knew. What is your pin?", heard, "en").errors == 0
