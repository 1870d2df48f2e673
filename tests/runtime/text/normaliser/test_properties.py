"""For any text: nothing raises, no digit is left, no word is lost, and no number changes its value."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cosyvoice_lite.runtime.text.normaliser import normalise
from cosyvoice_lite.runtime.text.normaliser.abbreviations import ends_in_abbreviation
from cosyvoice_lite.runtime.text.normaliser.locales import table

LANGUAGES = ["en", "zh", "yue", "ja", "ko"]
WORDS = {
    "en": ["river", "Window", "yellow", "café"],
    "zh": ["苹果", "書店", "iPhone", "河边"],
    "yue": ["佢哋", "嘅嘢", "书包", "Google"],
    "ja": ["鉛筆", "ください", "コーヒー", "Google"],
    "ko": ["사과", "주세요", "Google", "학교"],
}
FRAGMENTS = [
    *re.findall(
        r"\S+", "0 1 2 00 05 12 24 31 60 110 911 1000 2024 1,000 0.5 3.14 13800138000 999999999999999999999"
    ),
    *"-–−~:/.,%$¥€#+=×^°'\"()<>&@*½²⁴①Ⅳ٣５℃㎡ ",
    *re.findall(
        r"\S+", "kg m s in x st th am PM v No. St. Dr. May Jan. II K M bn HK$ code call room version"
    ),
    *"年月日点分个万第元時本円시월개번대",
]
notation = st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join)


@pytest.mark.parametrize("language", LANGUAGES)
@settings(max_examples=250)
@given(text=notation | st.text(max_size=30))
def test_no_digit_is_left(language, text):
    assert not any(character.isdigit() for character in normalise(text, language))


@pytest.mark.parametrize("language", LANGUAGES)
@given(data=st.data())
def test_no_word_is_lost(language, data):
    pairs = data.draw(st.lists(st.tuples(st.sampled_from(WORDS[language]), notation), max_size=4))
    spoken = normalise(" ".join(f"{word} {figures}" for word, figures in pairs), language)
    assert re.findall("|".join(WORDS[language]), spoken) == [word for word, _ in pairs]


def value_of(words, digits, places, scales):
    """Reads a number back from its words."""
    total = group = digit = 0
    for word in words:
        if word in digits:
            digit += digits[word]
        elif word in places:
            group, digit = group + (digit or 1) * places[word], 0
        else:
            total, group, digit = total + (group + digit or 1) * scales[word], 0, 0
    return total + group + digit


def numbered(words, start=0, step=1):
    return {word: start + step * index for index, word in enumerate(words)}


def powers(words, base):
    return {word: base ** (index + 1) for index, word in enumerate(words)}


SMALL = re.findall(
    r"\S+",
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""",
)
TENS = numbered(["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 20, 10)
HAN = numbered("零一二三四五六七八九") | {"两": 2, "兩": 2}
NUMERALS = {
    "en": (numbered(SMALL) | TENS, {"hundred": 100}, powers(["thousand", "million", "billion"], 1000)),
    "zh": (HAN, powers("十百千", 10), powers("万亿", 10_000)),
    "yue": (HAN, powers("十百千", 10), powers("萬億", 10_000)),
    "ja": (HAN, powers("十百千", 10), powers("万億", 10_000)),
    "ko": (numbered("영일이삼사오육칠팔구"), powers("십백천", 10), powers("만억", 10_000)),
}


@pytest.mark.parametrize("language", LANGUAGES)
@given(figures=st.text("0001279", min_size=1, max_size=12).filter(int))
def test_a_number_keeps_its_value(language, figures):
    spoken = normalise(f"{int(figures):,}", language)
    words = re.findall("[a-z]+" if language == "en" else r"\S", spoken)
    assert value_of(words, *NUMERALS[language]) == int(figures)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_number_too_long_for_int_is_said_digit_by_digit(language):
    assert (
        normalise("7" * 5000, language).count({"en": "seven", "ja": "ナナ", "ko": "칠"}.get(language, "七"))
        == 5000
    )


@pytest.mark.parametrize("language", ["zh", "ja", "ko"])
def test_every_currency_is_named(language):
    for sign, name in table("money", language).items():
        assert normalise(f"{sign}7", language).endswith(name), sign


def test_other_languages_are_left_alone():
    assert normalise("Es kostet  3,50 €.", "de") == "Es kostet  3,50 €."


@given(st.text(max_size=20) | notation, st.text(max_size=10))
def test_only_a_full_stop_can_end_an_abbreviation(before, after):
    assert ends_in_abbreviation(f"{before} Mrs.", after)
    assert not ends_in_abbreviation(f"{before} Mrs!", after)
    assert not ends_in_abbreviation(f"{before} elephant.", f" The{after}")


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "zh", "ja", "ko"])
def test_long_runs_finish(language):
    """A pattern that started again at each character of these would need some 10^10 steps for each."""
    script = f"""
from cosyvoice_lite.runtime.text.normaliser import normalise
for unit in ["1", "a", "-", " ", "1.", ",000"]:
    normalise("1" + unit * (150_000 // len(unit)) + "z", {language!r})
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)
