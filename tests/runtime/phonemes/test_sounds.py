"""What espeak alone would misread, and exact pronunciations. The expected sounds are model-labelled."""

import pytest

from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.runtime.engines import Report, Utterance
from cosyvoice_lite.runtime.engines.kokoro.engine import phonemise as kokoro
from cosyvoice_lite.runtime.engines.piper.engine import Piper
from cosyvoice_lite.runtime.phonemes import espeak, words
from cosyvoice_lite.runtime.phonemes.exact import with_ipa
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.text import Run, Segment
from cosyvoice_lite.runtime.text.reader import read
from cosyvoice_lite.runtime.voices.voice import presets
from support.tiny_piper import write_voice


def sounds(text):
    return " ".join(words.phonemise(segment.runs, "en-us").text for segment in read([text]))


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("IT WAS a cold night, and ALL OF US knew.", "it was a cold night, and all of us knew."),
        ("DO IT NOW and TELL US why.", "do it now and tell us why."),
        ("Enter your PIN now.", "Enter your pin now."),
        ("Press OFF, then YES, for both SIMs.", "Press off, then yes, for both sims."),
        ("W-what do you mean?", "What do you mean?"),
        ("B-b-but I th-think so.", "But I think so."),
        ("Nooo, it is sooo goood, pleeease.", "No, it is so good, please."),
    ],
)
def test_words_are_said_as_words(text, same_as):
    assert sounds(text).replace("ˌ", "ˈ") == sounds(same_as).replace("ˌ", "ˈ")


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("Option A is cheaper.", "ʃən ˈeɪ ɪz"),
        ("Your code is A7A9.", "ˈeɪ sˈɛvən ˈeɪ nˈaɪn."),
        ("A is for apple.", "ˈeɪ ɪz"),
        ("Take vitamin A daily.", " ˈeɪ "),
        ("Shh, the baby is asleep.", "ʃːː, ðə"),
        ("Mmm, that is good.", "ˈʌmː, "),
        ("Brrr. Psst!", "bˈɜːɹ. psːt!"),
        ("A cat sat.", "ɐ kˈæt"),
        ("Once Upon A Time", "ɐ tˈaɪm"),
        ("He said: A cat sat.", "ɐ kˈæt"),
        ("Ask IT about it.", "aɪtˈiː"),
        ("THE US ARMY came.", "jˌuːˈɛs"),
        ("Your ETA is noon.", "ˌiːtˌiːˈeɪ"),
        ("Ask the WHO about it.", "dˌʌbəlj"),
        ("WHO IS THERE?", "uː ɪz"),
        ("Use ssh now.", "ɛsˌɛsˈeɪtʃ"),
        ("It was D-day.", "dˈiːd"),
        ("Please re-read it.", "ɹˌiːɹ"),
    ],
)
def test_letters_and_noises(text, held):
    assert held in sounds(text)


@pytest.mark.parametrize(
    ("ipa", "voice", "said"),
    [
        ("/təˈmɑː.toʊ/", "en-us", "təmˈɑːtoʊ"),
        ("red", "en-us", "ɹˈɛd"),
        ("'gɝl ˌd͡ʒəˈnaɪ", "en-us", "ɡˈɜːl dʒˌənˈaɪ"),
        ("ˈpe.ro", "es", "pˈero"),
    ],
)
def test_ipa_is_respelled_as_espeak_writes_it(ipa, voice, said):
    assert espeak.phonemise(with_ipa(Run("x", voice[:2], ipa=ipa), voice), voice) == (said, [])


def test_the_words_beside_exact_sounds_keep_their_own():
    runs = (Run("I ate a ", "en"), Run("tomato", "en", ipa="təˈmeɪtoʊ"), Run(", and left.", "en"))
    assert kokoro(Segment(runs, "en", "")).text == "ˌI ˈAt ɐ təmˈAtO, ænd lˈɛft."


def test_a_possessive_joins_exact_sounds():
    runs = (
        Run("Roux", "en", ipa="ruː"),
        Run("'s cat and ", "en"),
        Run("Roche", "en", ipa="rəʊʃ"),
        Run("’s", "en"),
    )
    assert kokoro(Segment(runs, "en", ""))[0] == "ɹˈuz kˈæt ænd ɹˈOʃᵻz"


def test_kokoro_says_pinyin_in_its_own_letters():
    runs = (Run("请", "zh"), Run("还款", "zh", pinyin="hai2 lv4"), Run("。", "zh"))
    assert kokoro(Segment(runs, "zh", "")).text == "ʨʰi↓ŋ xai↗ly↘."


@pytest.mark.parametrize(
    ("locale", "exact", "same_as"),
    [("zh_CN", Run("长", "zh", pinyin="huan2"), "环"), ("en_US", Run("read", "en", ipa="ˈrɛd"), "red")],
)
def test_piper_says_exact_sounds(tmp_path, locale, exact, same_as):
    settings = Settings(models=tmp_path / "models", data=tmp_path / "data")
    model = add_model("mine", settings, source=write_voice(tmp_path / "source", language=locale))
    model.config["scales"][0] = 0  # no noise, which the text would seed

    def heard(run):
        utterance = Utterance(Segment((run,), run.language, ""), presets(model)[0])
        *_, last = Piper(model, settings).speak(utterance, Report())
        return last.samples.tolist()

    assert heard(exact) == heard(Run(same_as, exact.language)) != heard(Run(exact.text, exact.language))
