"""Text to Kokoro's phonemes. The expected readings are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypinyin.contrib.tone_convert import to_tone3
from pypinyin.pinyin_dict import pinyin_dict

from cosyvoice_lite.runtime.engines.kokoro import english, japanese, mandarin
from cosyvoice_lite.runtime.engines.kokoro.engine import phonemise
from cosyvoice_lite.runtime.phonemes.mandarin import pinyin
from cosyvoice_lite.runtime.phonemes.timing import SOUNDING
from cosyvoice_lite.runtime.text.reader import read
from cosyvoice_lite.runtime.text.segment import Run, Segment


@pytest.mark.parametrize(
    ("text", "american", "british"),
    [
        ("go away", "ɡˌO əwˈA", "ɡˌQ əwˈA"),
        ("a little butter", "ɐ lˈɪTᵊl bˈʌTəɹ", "ɐ lˈɪtᵊl bˈʌtə"),
        ("church, judge!", "ʧˈɜɹʧ, ʤˈʌʤ!", "ʧˈɜːʧ, ʤˈʌʤ!"),
        ("my loud boy", "mI lˈWd bˈY", "mI lˈWd bˈY"),
        ("I see", "ˌI sˈi", "ˌI sˈiː"),
        ("button", "bˈʌtᵊn", "bˈʌtən"),
    ],
)
def test_english(text, american, british):
    assert english.phonemise([Run(text, "en")]).text == american
    assert english.phonemise([Run(text, "en")], british=True).text == british


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("你好", "ni2 hao3"),
        ("我很好", "wo3 hen2 hao3"),
        ("展览馆", "zhan2 lan2 guan3"),
        ("不对", "bu2 dui4"),
        ("不好", "bu4 hao3"),
        ("好不好", "hao3 bu5 hao3"),
        ("一个一个", "yi2 ge4 yi2 ge4"),
        ("一天", "yi4 tian1"),
        ("看一看", "kan4 yi5 kan4"),
        ("第一天", "di4 yi1 tian1"),
        ("一月一日", "yi1 yue4 yi1 ri4"),
        ("统一了", "tong3 yi1 le5"),
        ("妈妈的东西", "ma1 ma5 de5 dong1 xi5"),
        ("銀行乾淨", "yin2 hang2 gan1 jing4"),
        ("看著", "kan4 zhe5"),
        ("顯著", "xian3 zhu4"),
        ("他得去还钱", "ta1 dei3 qu4 huan2 qian2"),
        ("还没有", "hai2 mei2 you3"),
        ("跑得快", "pao3 de5 kuai4"),
        ("获得", "huo4 de2"),
        ("认真地学习", "ren4 zhen1 de5 xue2 xi2"),
        ("地上", "di4 shang4"),
        ("长时间", "chang2 shi2 jian1"),
        ("长大", "zhang3 da4"),
        ("三只猫只吃鱼", "san1 zhi1 mao1 zhi3 chi1 yu2"),
        ("重置", "chong2 zhi4"),
        ("很重", "hen3 zhong4"),
        ("音乐", "yin1 yue4"),
    ],
)
def test_pinyin(text, expected):
    assert " ".join(syllable for word in pinyin.read(text) for syllable in word.said) == expected


@pytest.mark.parametrize(
    ("syllable", "ipa"),
    [
        ("zhuang4", "ꭧwa↘ŋ"),
        ("shi2", "ʂɨ↗"),
        ("ci4", "ʦʰɨ↘"),
        ("xue2", "ɕɥe↗"),
        ("yuan3", "ɥɛ↓n"),
        ("you3", "jou↓"),
        ("wen2", "wə↗n"),
        ("weng1", "wə→ŋ"),
        ("lv4", "ly↘"),
        ("ying1", "i→ŋ"),
        ("de5", "tɤ"),
        ("dianr3", "tja↓ɻ"),
        ("kuair4", "kʰwa↘ɻ"),
        ("huar1", "xwa→ɻ"),
    ],
)
def test_syllables(syllable, ipa):
    assert mandarin.syllable_ipa(syllable) == ipa


def test_every_reading_in_the_dictionary_has_phonemes():
    readings = {reading for listed in pinyin_dict.values() for reading in listed.split(",")}
    assert all(mandarin.syllable_ipa(to_tone3(each, neutral_tone_with_five=True)) for each in readings)


@pytest.mark.parametrize(
    ("word", "ipa"),
    [
        ("トーキョー", "toːkʲoː"),
        ("シュッパツ", "ɕɨʔpaʦɨ"),
        ("サンポ", "sampo"),
        ("ギンコー", "ɡʲiŋkoː"),
        ("コンニチワ", "koɲɲiʨiβa"),
        ("ホン", "hoɴ"),
        ("ファイル", "ɸaiɾɯ"),
        ("ティー", "tʲiː"),
        ("ウィキ", "βikʲi"),
        ("デス’", "desɨ"),
    ],
)
def test_katakana(word, ipa):
    assert japanese.katakana_ipa(word) == ipa


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("打开Google，谢谢！", "ta↓kʰai→ ɡˈuɡᵊl, ɕje↘ɕje!"),
        ("He said 你好, then left.", "hi sˈɛd ni↗xau↓, ðˈɛn lˈɛft."),
        ("Googleは便利です。", "ɡˈuɡᵊl βa benɾʲi desɨ."),
        ("「本当」ですか？", "“hontoː” desɨ ka?"),
    ],
)
def test_each_run_is_read_in_its_own_language(text, expected):
    assert [phonemise(segment)[::2] for segment in read([text])] == [(expected, [])]


@pytest.mark.parametrize(
    ("run", "unread"),
    [
        (Run("你好привет♞", "zh"), "привет♞"),
        (Run("好\U0002ebe0", "zh"), "\U0002ebe0"),
        (Run("はい한♞", "ja"), "한♞"),
        (Run("안녕", "ko"), "안녕"),
        (Run("唔該", "yue"), "唔該"),
    ],
)
def test_what_cannot_be_read_is_returned(run, unread):
    assert "".join(phonemise(Segment((run,), run.language, run.text)).unread) == unread


RANGES = [
    (0x20, 0x24F),
    (0x2000, 0x2BFF),
    (0x3000, 0x30FF),
    (0x3400, 0x9FFF),
    (0xF900, 0xFAFF),
    (0xFF00, 0xFFEF),
]
LETTERS = st.one_of([st.characters(min_codepoint=first, max_codepoint=last) for first, last in RANGES])


@given(
    st.text(LETTERS | st.sampled_from("一不地得长著ッンーャァ"), max_size=20),
    st.sampled_from(["en", "zh", "ja"]),
)
def test_words_are_either_read_or_reported(text, language):
    phonemes, sounds, unread = phonemise(Segment((Run(text, language),), language, text))
    assert phonemes or unread or not any(map(str.isalnum, text))
    assert SOUNDING.findall(phonemes) == SOUNDING.findall("".join(sound.phonemes for sound in sounds))
