import math

import pytest

from cosyvoice_lite.runtime.errors import (
    BadInput,
    Damaged,
    NotFound,
    NoVoice,
    SpeechError,
    TooLarge,
    Unavailable,
)
from cosyvoice_lite.runtime.inference import speed
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.system import machine

ALL = ("cosy", "kokoro", "piper")
LIVE = ALL[1:]


@pytest.fixture(autouse=True)
def on_x86(monkeypatch):
    monkeypatch.setattr(machine, "is_x86", lambda: True)


@pytest.mark.parametrize(
    ("models", "text", "asked", "speaker", "warned"),
    [
        (ALL, "Hello.", None, "cosy/英文女", False),
        (ALL, "你好。", "male_zh", "cosy/中文男", False),
        (ALL, "Hello.", "female_zh", "cosy/中文女", False),
        (ALL, "Hello.", "MALE_EN", "kokoro/am_adam", False),
        (ALL, "Hello.", "male", "kokoro/am_adam", False),
        (ALL, "안녕하세요.", "male_ko", "cosy/韩语女", True),
        (ALL, "Hello.", "piper", "piper/piper", False),
        (ALL, "Hello.", "kokoro/zf_xiaobei", "kokoro/zf_xiaobei", False),
        (["piper"], "Hello.", "female_zh", "piper/piper", True),
        (["piper", "kokoro"], "Good morning to you all. 你好。", None, "kokoro/af_heart", False),
        (["piper"], "Good morning to you all. 你好。", None, "piper/piper", True),
    ],
)
def test_who_speaks(studio, models, text, asked, speaker, warned):
    speech = studio.open(*models).say(text, asked)
    assert (speech.voice, bool(speech.warnings)) == (speaker, warned)


def test_arm_and_satellites_get_a_voice_that_runs_live(studio, monkeypatch):
    tts = studio.open(*ALL, live_models=LIVE)
    assert tts.open(Request("Hello.", prefer_live=True)).voice == "piper/piper"
    assert tts.open(Request("你好。", prefer_live=True)).voice == "kokoro/zf_xiaobei"
    monkeypatch.setattr(machine, "is_x86", lambda: False)
    assert tts.say("Hello.").voice == "kokoro/af_heart"
    assert tts.say("안녕.").voice == "cosy/韩语女"


def test_an_arm_that_is_quick_enough_gets_cosyvoice(studio, monkeypatch):
    monkeypatch.setattr(machine, "is_x86", lambda: False)
    monkeypatch.setattr(speed, "slowness", lambda settings: 0.1)
    assert studio.open(*ALL).say("Hello.").voice == "cosy/英文女"


def test_a_stream_that_names_no_voice_gets_a_live_one(studio):
    def streamed(tts, text, voice=None):
        with tts.open(Request(text, voice, streamed=True)) as stream:
            return stream.voice

    tts = studio.open(*ALL, live_models=LIVE)
    assert [streamed(tts, text) for text in ("Hello.", "你好。", "안녕.")] == [
        "piper/piper",
        "kokoro/zf_xiaobei",
        "cosy/韩语女",
    ]
    assert streamed(tts, "你好。", "female_zh") == tts.say("你好。").voice == "cosy/中文女"
    assert streamed(studio.open(live_models=LIVE, default_voices="中文男"), "你好。") == "cosy/中文男"


@pytest.mark.parametrize(("system", "speaker"), [("en_GB:en", "af_heart"), ("zh_CN.UTF-8", "zf_xiaobei")])
def test_a_name_is_one_speaker_where_a_live_voice_has_all_the_languages(studio, monkeypatch, system, speaker):
    def says(text):
        with tts.open(Request(text, "female", prefer_live=True, choose=lambda voices: voices[0])) as stream:
            return stream.voice

    monkeypatch.setenv("LANGUAGE", system)
    tts = studio.open(*ALL, live_models=LIVE)
    assert {says(text) for text in ("你好。", "OK.", "Good morning. 你好。")} == {f"kokoro/{speaker}"}
    assert says("안녕.") == "cosy/韩语女"


def test_the_settings_choose_among_voices_that_fit(studio):
    tts = studio.open(*ALL, default_voices="piper,kokoro/zf_xiaobei")
    spoken = [tts.say(*asked).voice for asked in [("Hello.",), ("你好。",), ("你好。", "male_zh")]]
    assert spoken == ["piper/piper", "kokoro/zf_xiaobei", "cosy/中文男"]


def test_a_second_voice_stands_in_at_the_first_ones_rate(studio):
    speech = studio.open("piper", "huayan").say("Good morning to you all. 你好。")
    assert "huayan/huayan" in speech.warnings[0]
    assert {chunk.sample_rate for chunk in speech.chunks} == {22050}
    assert speech.chunks[-1].duration == pytest.approx(10_000 / 16000, abs=0.001)


def test_pauses_are_silence(studio):
    chunks = studio.open("piper").say('One. <break time="500ms"/> Two.').chunks
    (pause,) = [chunk for chunk in chunks if not chunk.text]
    assert pause.duration == 0.5
    assert not pause.samples.any()


def test_text_in_pieces_is_spoken_before_it_has_all_come(studio):
    sent = []

    def pieces():
        for piece in ["Hello the", "re. And ", "so on ", "and on."]:
            sent.append(piece)
            yield piece

    stream = studio.open("piper").stream(pieces())
    assert next(stream).text.strip() == "Hello there."
    assert len(sent) < 4
    assert list(stream)[-1].text.strip() == "And so on and on."


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"text": "안녕하세요."}, NoVoice, "models add cosyvoice-300m-sft"),
        ({"text": "你好。", "voice": "piper"}, NoVoice, "piper/piper does not speak zh"),
        ({"voice": "af_hart"}, NotFound, "Did you mean af_heart"),
        ({"instruct": "calm"}, BadInput, "cosyvoice-300m-instruct"),
        ({"text": " …?! "}, BadInput, "nothing to say"),
        ({"text": "a\ud800"}, BadInput, "lone surrogate"),
        ({"text": None}, BadInput, "text must be a string"),
        ({"text": b"Hello."}, BadInput, "text must be a string"),
        ({"text": "a" * 20_001}, TooLarge, "20,000"),
        ({"speed": math.nan}, BadInput, "speed"),
        ({"seed": -1}, BadInput, "seed"),
        ({"quality": "good"}, BadInput, "best or fast"),
        ({"language": "klingon"}, BadInput, "klingon"),
    ],
)
def test_refusals_name_the_cause_and_reach_no_model(studio, options, error, message):
    tts = studio.open("piper", "kokoro")
    with pytest.raises(error, match=message):
        tts.say(**{"text": "Hello."} | options)
    assert not studio.started
    assert tts.scheduler.requests == 0


def test_a_name_that_two_models_have_is_never_guessed(studio):
    studio.install("other", like="cosy", variant="instruct")
    tts = studio.open("cosy")
    with pytest.raises(BadInput, match="cosy/中文女 or other/中文女"):
        tts.say("你好。", "中文女")
    assert tts.say("你好。").voice == "cosy/中文女"
    assert tts.say("你好。", instruct="calm").voice == "other/中文女"


def test_no_models_says_what_to_install(studio):
    with pytest.raises(Unavailable, match="models add"):
        studio.open().say("Hello.")


@pytest.mark.parametrize(
    ("manifest", "message"), [("{", "damaged"), ("[]", "damaged"), ('{"format": 3}', "newer")]
)
def test_a_damaged_model_is_reported_and_the_others_speak(studio, manifest, message):
    tts = studio.open("cosy", "piper")
    (tts.settings.models / "cosy" / "manifest.json").write_text(manifest)
    with pytest.raises(Damaged, match=message):
        tts.say("Hello.", "cosy/英文女")
    assert tts.say("Hello.").voice == "piper/piper"


def test_advice_never_names_what_is_installed(studio):
    studio.install("kokoro")
    studio.install("cosyvoice-300m-instruct", like="cosy", variant="instruct")
    tts = studio.open()
    for asked in ({"text": "안녕."}, {"text": "Hello.", "instruct": "Slowly."}):
        with pytest.raises(SpeechError, match="such as cosyvoice-300m-instruct/") as refusal:
            tts.say(voice="af_heart", **asked)
        assert "models add" not in str(refusal.value)
    (tts.settings.models / "cosyvoice-300m-instruct/manifest.json").unlink()
    with pytest.raises(SpeechError, match=r"models add cosyvoice-300m-sft$"):
        tts.say("안녕.")
