"""The text that each model is handed, held to what its makers' own code hands it."""

from dataclasses import replace

import pytest

from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.audio.decode import Clip
from cosyvoice_lite.runtime.engines import cosyvoice, cosyvoice3, qwen3
from cosyvoice_lite.runtime.engines.cosyvoice3.prompt import SYSTEM
from cosyvoice_lite.runtime.errors import MissingExtra
from cosyvoice_lite.runtime.inference.bpe import Bpe
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.text import kana
from cosyvoice_lite.runtime.voices.cloning import clone
from support import cloning
from support.cosyvoice3 import write_graphs

SFT, THIRD, QWEN, BASE = "cosyvoice-300m-sft", "cosyvoice3", "qwen3-tts-1.7b", "qwen3-tts-0.6b-base"
VOICES = {SFT: f"{SFT}/中文女", THIRD: f"{THIRD}/中文女", QWEN: "vivian"}
CANTONESE = "好少咯，一般系放嗰啲国庆啊，中秋嗰啲可能会咯。"
JAPANESE = "歴史的世界においては、過去は単に過ぎ去ったものではない。"
SPACED = "レキシ テキ セカイ ニ オイ テ ワ、カコ ワ タンニ スギサッ タ モノ デ ワ ナイ。"


@pytest.fixture(scope="module")
def tts(
    models_with, tiny_cosyvoice, tiny_cosyvoice3, tiny_qwen3, tiny_qwen3_base, tiny_piper, tmp_path_factory
):
    models = models_with(tiny_cosyvoice, tiny_cosyvoice3, tiny_qwen3, tiny_qwen3_base, tiny_piper)
    with Synthesizer(models=models, data=tmp_path_factory.mktemp("data"), steps=1) as synthesizer:
        yield synthesizer


def tokens(tts, model, text):
    folder = tts.models.get(model).folder
    if model == THIRD:
        return cosyvoice3.tokenizer.encode(folder, text, control=True)
    return cosyvoice.tokenizer.encode(text) if model == SFT else Bpe(folder / "bpe.npz").encode(text)


def utterances(tts, text, voice, **options):
    with tts.open(Request(text, VOICES.get(voice, voice), **options)) as stream:
        return stream.utterances


def handed(tts, model, text):
    def of(utterance):
        if model == QWEN:
            return tokens(tts, model, qwen3.prompt.text_of(utterance.segment))
        return (cosyvoice if model == SFT else cosyvoice3).prompt.build_prompt(utterance).text_tokens.tolist()

    return [of(each) for each in utterances(tts, text, model) if each.segment.runs]


def cloned(tts, model, transcript):
    graphs = write_graphs(cloning.write_graphs(tts.settings.data / "graphs"))
    clip = Clip(cloning.hum(1.2), 16_000)
    return clone(tts, "Ada", lambda _: clip, lambda _: graphs, transcript=transcript, model=model).voice


@pytest.mark.parametrize("model", [SFT, THIRD])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("你好世界", "你好世界。"),
        ("请稍等，", "请稍等。"),
        ("苹果、", "苹果。"),
        ("他说“好”", "他说“好”。"),
        ("他说：“好。”", "他说：“好。”"),
        ("他说：“好，”", "他说：“好。”"),
        ("真的吗？", "真的吗？"),
        ("请看下面：", "请看下面："),
        ("我想想……", "我想想……。"),
        ("你好世界.", "你好世界。"),
        ("打开 Google Maps 设置（首页）——马上", "打开Google Maps设置首页 马上。"),
        ("Good morning", "Good morning."),
        ("Good morning,", "Good morning."),
        ("Is it (really) you?", "Is it (really) you?"),
        ("안녕하세요 여러분", "안녕하세요 여러분."),
    ],
)
def test_cosyvoice_gets_the_official_punctuation(tts, model, text, expected):
    assert handed(tts, model, text) == [tokens(tts, model, expected)]


def test_a_sound_after_the_stop_needs_no_other_and_qwen3_gets_none(tts):
    assert handed(tts, THIRD, "都很熟悉。[breath]") == [tokens(tts, THIRD, "都很熟悉。[breath]")]
    assert handed(tts, QWEN, "Good morning,") == [tokens(tts, QWEN, "Good morning,")]


@pytest.mark.parametrize(
    ("model", "text", "expected"),
    [
        (SFT, JAPANESE, SPACED.replace(" ", "").replace("、", "，")),
        (THIRD, JAPANESE, SPACED),
        (THIRD, SPACED, SPACED),
        (THIRD, "過去は[breath]単に過ぎ去った", "カコ ワ[breath] タンニ スギサッ タ。"),
        (QWEN, JAPANESE, JAPANESE),
    ],
)
def test_japanese(tts, model, text, expected):
    assert handed(tts, model, text) == [tokens(tts, model, expected)]


@pytest.mark.parametrize("model", [SFT, THIRD])
def test_without_the_extra_kanji_are_refused_and_kana_are_not(tts, monkeypatch, model):
    monkeypatch.setattr(kana, "available", lambda: False)
    with pytest.raises(MissingExtra, match=r"pip install '.\[ja\]'"):
        utterances(tts, JAPANESE, model)
    with pytest.raises(MissingExtra, match=r"pip install '.\[ja\]'"):
        cloned(tts, model, JAPANESE)
    assert handed(tts, model, "アリガトー。") == [tokens(tts, model, "アリガトー。")]
    assert utterances(tts, JAPANESE, None)[0].voice.id == f"{QWEN}/ono_anna"


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        (None, "请用广东话表达。"),
        ("请用广东话表达。", "请用广东话表达。"),
        ("请用四川话表达。", "请用四川话表达。"),
        ("请非常开心地说一句话。", "请用广东话表达。请非常开心地说一句话。"),
    ],
)
def test_cosyvoice3_is_told_of_cantonese(tts, instruction, expected):
    (utterance,) = utterances(tts, CANTONESE, THIRD, instruct=instruction)
    prompt = cosyvoice3.prompt.build_prompt(utterance)
    assert prompt.prompt_text_tokens.tolist() == tokens(tts, THIRD, f"{SYSTEM} {expected}<|endofprompt|>")
    assert prompt.text_tokens.tolist() == tokens(tts, THIRD, CANTONESE)


def test_a_cantonese_clone_goes_on_from_its_clip(tts):
    (utterance,) = utterances(tts, "佢哋嚟咗。", cloned(tts, THIRD, CANTONESE))
    words = cosyvoice3.prompt.build_prompt(utterance).prompt_text_tokens.tolist()
    assert words == tokens(tts, THIRD, f"{SYSTEM}<|endofprompt|>{CANTONESE}")


@pytest.mark.parametrize(
    ("model", "transcript", "stored", "language"),
    [
        (THIRD, "Ich wohne seit 12 Jahren in Berlin.", None, "de"),
        (BASE, "Seit 12 Jahren. So lange wohne ich schon in dieser Stadt.", None, "de"),
        (BASE, "J'habite à Paris depuis 12 ans.", None, "fr"),
        (SFT, "Ich wohne seit 12 Jahren in Berlin.", None, ""),  # which it does not speak
        (BASE, "I have lived in Berlin for 12 years.", "I have lived in Berlin for twelve years.", "en"),
        (BASE, "你好。\n我住了12年", "你好。我住了十二年", "zh"),
        (BASE, JAPANESE, None, "ja"),
        (THIRD, JAPANESE, SPACED, "ja"),
    ],
)
def test_a_transcript_is_read_in_its_own_language_and_as_its_model_reads(
    tts, model, transcript, stored, language
):
    voice = cloned(tts, model, transcript)
    words = voice.arrays()["transcript" if model == BASE else "prompt_text_tokens"]
    assert (words.tolist(), voice.language) == (tokens(tts, model, stored or transcript), language)


def test_a_qwen3_clone_reads_its_whole_text_first(tts, monkeypatch):
    scripts, prompt = [], qwen3.prompt.Prompter.__call__
    monkeypatch.setattr(
        qwen3.prompt.Prompter, "__call__", lambda self, it: scripts.append(it) or prompt(self, it)
    )
    tts.open(Request("Good morning.", cloned(tts, BASE, "This is a test."))).collect()
    assert {script.streaming_text for script in scripts} == {False}


@pytest.mark.parametrize("model", VOICES)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“好。”她点了点头。我们就出发了。", ["“好。”她点了点头。", "我们就出发了。"]),
        ("我们出发吧。你去不去呢？“好。”", ["我们出发吧。", "你去不去呢？“好。”"]),
        ("Yes. It is here. So am I.", ["Yes. It is here.", "So am I."]),
        ("你去不去呢？\n\n“好。”\n\n我们就出发了。", ["你去不去呢？“好。”", 0.5, "我们就出发了。"]),
        ("你去不去呢？\n\n“好。”她点了点头。", ["你去不去呢？", 0.5, "“好。”她点了点头。"]),
        ("# 风暴\n\n我们就出发了。", ["风暴", 0.5, "我们就出发了。"]),
        ("“好。”\n\n* * *\n\n我们就出发了。", ["“好。”", 1.0, "我们就出发了。"]),
        ('好。<break time="2s"/>我们就出发了。', ["好。", 2.0, "我们就出发了。"]),
        ('好。<prosody rate="slow">我们就出发了。</prosody>', ["好。", "我们就出发了。"]),
        ("好。It is time to go now.", ["好。", "It is time to go now."]),
    ],
)
def test_a_very_short_sentence_joins_its_neighbour(tts, model, text, expected):
    segments = [each.segment for each in utterances(tts, text, model)]
    assert [segment.pause or segment.text for segment in segments] == expected
    assert [segment.pause or segment.source for segment in segments] == expected


def test_joining_keeps_tags_and_the_limit_of_length_and_is_not_for_piper(tts):
    assert handed(tts, THIRD, "Oh. [sigh] It is late.") == [tokens(tts, THIRD, "Oh. [sigh]It is late.")]
    lengths = [len(each.segment.text) for each in utterances(tts, "好。" + "字" * 59 + "。", SFT)]
    assert lengths == [2, 60]
    assert len(utterances(tts, "Yes. It is here.", "en_US-tiny-low")) == 2


@pytest.mark.parametrize("decibels", [None, 3.0])
def test_cosyvoice3_is_fast_in_six_plain_steps_unless_fewer_come_close(tts, decibels):
    fitted = {"steps": 1, "decibels": decibels, "least": 2, "visited": [0], "weights": [[1, 1, 0]]}
    model = replace(tts.models.get(THIRD), solvers={"prompted": {"fast": fitted}} if decibels else {})
    assert cosyvoice3.options_for(model, Request("", quality="fast"), tts.settings, True).steps == 6
