"""What a text and a request ask for, on its way through the synthesizer."""

import asyncio
import json

import numpy as np
import pytest

from cosyvoice_lite.runtime import FLUSH
from cosyvoice_lite.runtime.errors import BadInput, Damaged, NotFound
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.text import Lexicon
from support.stage import staged


def cast(tts, text, voice=None, **options):
    with tts.open(Request(text, voice, **options)) as stream:
        return [each.voice.name for each in stream.utterances], stream.warnings


def test_a_script_switches_engines_and_sample_rates(studio):
    tts = studio.open("kokoro", "huayan")
    script = '<speak>One. <voice name="huayan">你好。</voice><voice gender="male">Two.</voice></speak>'
    assert cast(tts, script, "af_heart") == (["af_heart", "huayan", "am_adam"], [])
    first, second, _ = (
        sum(chunk.duration for chunk in tts.say(script, "af_heart").chunks if chunk.sentence == n)
        for n in range(3)
    )
    assert (first, second) == pytest.approx((10_000 / 24_000, 10_000 / 16_000), abs=0.001)
    assert tts.say('<voice name="huayan">你好</voice>').voice == "huayan/huayan"


@pytest.mark.parametrize(
    ("name", "cause"), [("en-US-Jenny", "Unknown voice"), ("huayan", "does not speak en")]
)
def test_the_main_voice_takes_a_part_that_cannot_be_cast(studio, name, cause):
    voices, [warning] = cast(studio.open("piper", "huayan"), f'<voice name="{name}">One.</voice>', "piper")
    assert voices == ["piper"]
    assert cause in warning


def test_a_dialogue_voice(studio):
    tts = studio.open("kokoro")
    assert cast(tts, '"Go," he said.', "af_heart", dialogue_voice="male") == (["am_adam", "af_heart"], [])
    with pytest.raises(NotFound) as refusal:
        tts.say("No quotes.", dialogue_voice="am_adan")
    assert refusal.value.field == "dialogue_voice"


def test_an_engine_without_phonemes_gets_a_homophone_or_a_warning(studio):
    tts = studio.open("cosy")
    assert tts.say("请huan2 kuan3").warnings == ()
    assert studio.started == ["请环款"]
    [warning] = tts.say('<phoneme ph="ʃɪˈvɔːn">Siobhan</phoneme>').warnings
    assert "takes no IPA" in warning


def test_rate_multiplies_speed_within_its_limits(studio):
    text = 'a <prosody rate="50%">b</prosody> <prosody rate="300%">c</prosody>'
    with studio.open("piper").open(Request(text, speed=2)) as stream:
        assert [each.speed for each in stream.utterances] == [2, 1, 4]


def test_volume_never_clips_and_needs_no_new_speech(studio):
    tts = studio.open("piper")
    plain = tts.say("One.").samples
    np.testing.assert_allclose(
        tts.say("<prosody volume='soft'>One.</prosody>", volume=0.5).samples, plain / 4
    )
    loud, quiet = tts.say("One.", volume=4).samples, abs(plain) < 0.15
    np.testing.assert_allclose(loud[quiet], 4 * plain[quiet])
    assert abs(loud).max() < 1
    assert (np.diff(loud[np.argsort(plain)]) > -1e-6).all()
    assert studio.started == ["One."]
    for volume in (-1, 5, float("nan"), "loud"):
        with pytest.raises(BadInput, match="volume"):
            tts.say("One.", volume=volume)


@pytest.mark.parametrize("seconds", [0, 0.8])
def test_the_pause_after_a_paragraph_is_a_setting(studio, seconds):
    tts = studio.open("piper", paragraph_pause=seconds)
    assert tts.say("One.\n\nTwo.").duration - tts.say("One. Two.").duration == pytest.approx(seconds)


def test_a_preview_follows_the_voice(studio):
    tts = studio.open("kokoro")
    assert [tts.preview(Request("42", voice))[0][0][0].text for voice in ("af_heart", "zf_xiaobei")] == [
        "forty-two",
        "四十二",
    ]
    assert tts.scheduler.requests == 0


def test_the_text_route_takes_the_voice(studio, tmp_path):
    studio.install("kokoro")
    body = {"text": '42 <prosody rate="2" pitch="low">还(huán)</prosody>', "voice": "zf_xiaobei"}
    with staged(tmp_path / "models", tmp_path / "data") as stage:
        reply = stage.client.post("/api/text", json=body).json()
        assert stage.client.post("/api/text", json=body | {"voice": "nobody"}).status_code == 404
    assert [segment.pop("sounds")[0]["pinyin"] for segment in reply["segments"]] == ["si4 shi2 er4", "huan2"]
    assert reply["segments"] == [
        {"text": "四十二", "language": "zh", "source": "42"},
        {
            "text": "环",
            "language": "zh",
            "source": "还(huán)",
            "rate": 2,
            "phonemes": [{"text": "环", "pinyin": "huan2"}],
        },
    ]
    assert ["pitch" in warning for warning in reply["warnings"]] == [True]


def test_async_text_is_spoken_at_a_flush(studio):
    async def converse():
        heard, sources = asyncio.Event(), []

        async def text():
            yield "One moment"
            yield FLUSH
            await heard.wait()
            yield "Done."

        async for chunk in studio.open("piper").stream(text()):
            sources.append(chunk.source)
            heard.set()
        return sources

    assert asyncio.run(converse()) == ["One moment"] * 2 + ["Done."] * 2


@pytest.mark.parametrize("opening", ["", "One. ", "Endless. ", None])
def test_cancelling_the_task_ends_the_request(studio, opening):
    tts = studio.open("piper")

    async def converse():
        waiting = asyncio.Event()

        async def text():
            yield opening
            waiting.set()
            await asyncio.Event().wait()

        async def listen():
            async for _ in tts.stream("Endless." if opening is None else text()):
                pass

        task = asyncio.create_task(listen())
        if opening in ("", "One. "):
            await waiting.wait()
        else:
            await asyncio.to_thread(studio.until, lambda: studio.started)
        task.cancel()
        await asyncio.wait([task])
        async with asyncio.timeout(60):
            while tts.scheduler.requests:
                await asyncio.sleep(0.01)

    asyncio.run(converse())
    studio.until(lambda: studio.stopped == studio.started)


def test_a_damaged_lexicon_is_parsed_once_and_each_error_is_new(tmp_path, monkeypatch):
    (path := tmp_path / "lexicon.json").write_text("{")
    lexicon, loads, parsed, errors = Lexicon(path), json.loads, [], []
    monkeypatch.setattr(json, "loads", lambda text: parsed.append(text) or loads(text))
    for _ in range(3):
        with pytest.raises(Damaged) as raised:
            lexicon.entries()
        errors.append(raised.value)
    assert (len(parsed), len(set(map(id, errors)))) == (1, 3)
    path.write_text('{"format": 1, "entries": [{"word": "a", "reading": "b"}]}')
    assert len(lexicon.entries()) == 1


def test_the_text_route_shows_each_words_sounds(studio, tmp_path):
    pytest.importorskip("g2pM")
    studio.install("kokoro")
    studio.install("cosy")
    with staged(tmp_path / "models", tmp_path / "data") as stage:

        def segments(text, voice):
            return stage.client.post("/api/text", json={"text": text, "voice": voice}).json()["segments"]

        [english], [mandarin] = (
            segments("Close 2, please.", "af_heart"),
            segments("你好，调大！", "zf_xiaobei"),
        )
        assert "sounds" not in segments("Close it.", "cosy/英文女")[0]
    assert english["sounds"] == [
        {"text": "Close", "phonemes": "klˈOz", "others": ["/klˈoʊs/"]},
        {"text": "two", "phonemes": "tˈu"},
        {"text": "please", "phonemes": "plˈiz"},
    ]
    assert [sound["pinyin"] for sound in mandarin["sounds"]] == ["ni3 hao3", "tiao2 da4"]
    assert mandarin["sounds"][0]["phonemes"] == "ni↗xau↓"
    assert "diao4 da4" in mandarin["sounds"][1]["others"]


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("They want the time.\nSo I say it.\n</think>\n\nIt is noon.", "It is noon."),
        ("先想一想。</think>好的。", "好的。"),
        ("<think>Hm.</think>Yes.</think> No.", "Yes. No."),
        ("It ends at the </think> tag.", "It ends at the tag."),
        ("Write `</think>` last.", "Write think last."),
    ],
)
def test_a_whole_text_loses_reasoning_that_nothing_opened(studio, text, heard):
    assert " ".join(segment.source for segment in studio.open("kokoro").segments(text)) == heard
