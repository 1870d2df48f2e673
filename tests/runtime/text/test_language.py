"""The expected languages are model-labelled."""

import pytest

from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.text import normalise_language
from cosyvoice_lite.runtime.text.reader import read


@pytest.mark.parametrize(
    ("text", "language", "hint", "expected"),
    [
        ("Hello，早上好！今日はいい天気ですね。", "auto", None, "zh ja"),
        ("今日はいい天気ですね。早上好！Good morning. 안녕하세요.", "auto", None, "ja zh en ko"),
        ("東京駅", "auto", None, "ja"),
        ("〒100-0001 千代田1-2-3", "auto", None, "ja"),
        ("佐々木", "auto", None, "ja"),
        ("東京大学", "auto", None, "zh"),
        ("東京大学", "auto", "ja", "ja"),
        ("東京大学", "ja", "zh", "ja"),
        ("行きましょう。東京大学。", "auto", None, "ja ja"),
        ("这是我们的书", "auto", "ja", "zh"),
        ("這間書店開了很久", "auto", None, "zh"),
        ("佢哋今日唔得閒。今日天氣好好。这是书。", "auto", None, "yue yue zh"),
        ("我的朋友说了一句冇问题", "auto", None, "zh"),
        ("今日天氣好好", "auto", "yue", "yue"),
        ("今日天氣好好", "yue", None, "yue"),
        ("佢唔得閒", "zh", None, "zh"),
        ("我喜欢ドラえもん", "auto", None, "zh"),
        ("ありがとう", "zh", None, "ja"),
        ("打开 Visual Studio Code", "auto", None, "zh"),
        ("The sign says 欢迎光临 to all who come", "auto", None, "en"),
        ("Good morning", "zh", None, "en"),
        ("42", "auto", None, "en"),
        ("42", "auto", "ko", "ko"),
        ("12.5kg", "zh", "en", "zh"),
        ("yyds，2333，666", "zh", "en", "zh"),
        ("USB 3.0", "zh", None, "zh"),
        ("答案如下。\n\n42", "auto", None, "zh zh"),
        ("Guten Morgen", "auto", "de", "de"),
        ("Guten Morgen", "en", "de", "en"),
        ("Привет, мир", "auto", None, "ru"),
        ("Привіт, світ", "uk", None, "uk"),
        ("访问 https://example.com/some/long/path/of/english/words", "auto", None, "zh"),
    ],
)
def test_language_of_each_sentence(text, language, hint, expected):
    assert [segment.language for segment in read([text], language, hint=hint)] == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello，早上好！", [("Hello", "en"), ("，早上好！", "zh")]),
        ("米重12.5kg。", [("米重十二点五公斤。", "zh")]),
        ("我买了iPhone 15手机", [("我买了", "zh"), ("iPhone", "en"), ("十五手机", "zh")]),
        ("他说 I have 3 cats 然后走了", [("他说", "zh"), ("I have three cats", "en"), ("然后走了", "zh")]),
        ("请你 open the app 3次", [("请你", "zh"), ("open the app", "en"), ("三次", "zh")]),
        ("It says 欢迎 on 14 doors", [("It says", "en"), ("欢迎", "zh"), ("on fourteen doors", "en")]),
        ("排他的な虫が這う", [("排他的な虫が這う", "ja")]),
        ("在海邊度假，重點解決", [("在海邊度假，重點解決", "zh")]),
        ("明日、東京へ行く", [("明日、東京へ行く", "ja")]),
        ("他说了一句“ありがとう”", [("他说了一句“", "zh"), ("ありがとう”", "ja")]),
        ("早上好，今日はいい天気", [("早上好，", "zh"), ("今日はいい天気", "ja")]),
        ("TV 2대 주세요", [("TV", "en"), ("두 대 주세요", "ko")]),
        ('"你好"', [('"你好"', "zh")]),
    ],
)
def test_runs(text, expected):
    [segment] = read([text])
    assert [((run.written or run.text).strip(), run.language) for run in segment.runs] == expected


def test_japanese_becomes_kana_and_keeps_its_writing():
    pytest.importorskip("pyopenjtalk")
    [segment] = read(["銀行へ"])
    assert segment.runs[0].written == segment.source == "銀行へ"
    assert segment.text.startswith(("ぎんこ", "ギンコ"))


def test_another_language_passes_unspelled():
    segments = list(read(["Am 3. Mai kostet es 12,50 €. Gut."], "de"))
    assert [(run.text, run.language) for segment in segments for run in segment.runs] == [
        ("Am 3. Mai kostet es 12,50 €.", "de"),
        ("Gut.", "de"),
    ]


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        ("zh-CN", "zh"),
        ("EN", "en"),
        ("ｚｈ－ＣＮ", "zh"),
        (" en_US ", "en"),
        ("zh-Hant-TW", "zh"),
        ("zh-HK", "yue"),
        ("jp", "ja"),
        ("", "auto"),
        ("de-AT", "de"),
    ],
)
def test_language_tags(tag, code):
    assert normalise_language(tag, {"de"}) == code


@pytest.mark.parametrize("tag", ["fr", "klingon", "en\n<b>", "-en", "x" * 10_000, None])
def test_unknown_language_names_the_choices(tag):
    with pytest.raises(BadInput, match="auto, zh, en, ja, yue, ko, de") as caught:
        normalise_language(tag, {"de"})
    assert caught.value.field == "language"
    assert len(str(caught.value)) < 200
