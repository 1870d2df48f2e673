"""What `check` does before Whisper is needed, and how it counts."""

import sys
from unittest import mock

import numpy as np
import pytest

from cosyvoice_lite.app.check import trials
from cosyvoice_lite.app.check.scoring import Score, fold, score
from cosyvoice_lite.app.check.sentences import LIMITS, sentences
from cosyvoice_lite.app.cli import main
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.errors import BadInput


@pytest.fixture(scope="module")
def tts(models_with, tiny_piper, tiny_cosyvoice, tmp_path_factory):
    with Synthesizer(
        models=models_with(tiny_piper, tiny_cosyvoice), data=tmp_path_factory.mktemp("data")
    ) as tts:
        yield tts


def planned(tts, names=(), languages=(), qualities=("best",)):
    return [
        (each.voice.name, each.language, each.quality)
        for each in trials.plan(tts, names, languages, qualities)
    ]


@pytest.mark.parametrize(
    ("language", "meant", "heard"),
    [
        ("zh", "這家餐廳，很好。", "这家餐厅很好"),
        ("zh", "二零二五年三月八日", "2025年3月8日"),
        ("zh", "百分之十五，两本，二十八摄氏度", "15%, 2本, 28°C"),
        ("zh", "打开Google", "打開 google"),
        ("ja", "3冊のリンゴ", "三冊のりんご。"),
        ("ko", "사과 세 개", "사과 3개."),
    ],
)
def test_what_sounds_the_same_is_folded(language, meant, heard):
    assert fold(meant, language) == fold(heard, language)


def test_errors_are_counted_and_shown():
    assert score("今天天气很好", "今天天汽好啊啊", "zh").errors == 4
    assert score("我有十二本书", "我有13本书", "zh") == Score(1, 6, (("二", "三"),))
    assert score("你好", "", "zh").rate == 1
    assert (Score(1, 10) + Score(2, 20)).rate == 0.1


def test_every_model_reads_each_language_with_a_voice_of_its_own(tts):
    assert {(name, language) for name, language, _ in planned(tts)} == {
        ("英文女", "en"),
        ("中文女", "zh"),
        ("日语男", "ja"),
        ("韩语女", "ko"),
        ("粤语女", "yue"),
        ("en_US-tiny-low", "en"),
    }


def test_only_cosyvoice_is_tried_at_each_quality(tts):
    assert planned(tts, ["中文男", "en_US-tiny-low"], qualities=["best", "fast"]) == [
        ("中文男", "zh", "best"),
        ("中文男", "zh", "fast"),
        ("en_US-tiny-low", "en", None),
    ]


def test_a_named_voice_must_speak_the_language(tts):
    assert planned(tts, languages=["ko"]) == [("韩语女", "ko", "best")]
    with pytest.raises(BadInput, match="en_US-tiny-low has no voice that speaks ko"):
        planned(tts, ["en_US-tiny-low"], ["ko"])


def test_every_sentence_is_recorded(tts):
    (trial,) = trials.plan(tts, ["en_US-tiny-low"], [], ["best"])
    assert [clip.said for clip in trials.record(tts, trial)] == [each.said for each in sentences("en")]
    assert all(len(sentences(language)) >= 8 for language in LIMITS)


@pytest.mark.parametrize(
    ("transcripts", "errors"),
    [
        (["今天下雨，我不去", "明天再见"], 1),  # two clips fill a passage
        (["今天下雨", "今天下雨", "我们不去", "明天再见"], 0),  # Whisper skipped one, so each is heard alone
        (["今天下雨", "今天下雨", "", "明天再见"], 4),  # the voice did
        (["", ""], 12),
    ],
)
def test_clips_are_heard_in_passages(tts, transcripts, errors):
    (trial,) = trials.plan(tts, ["中文女"], [], ["best"])
    silence = np.zeros(8 * trial.voice.model.sample_rate, np.float32)
    clips = [trials.Attempt(said, silence) for said in ("今天下雨", "我们不去", "明天再见")]
    whisper = mock.Mock(**{"transcribe.side_effect": transcripts})
    assert trials.judge(whisper, trial, clips).errors == errors
    assert whisper.transcribe.call_count == len(transcripts)


def test_without_its_extra_it_says_which(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "optimum.onnxruntime", None)
    assert main(["check"]) == 2
    assert "'check' extra" in capsys.readouterr().err
