"""Word times. tests/listening holds them to a forced alignment."""

from itertools import pairwise

import numpy as np
import pytest

from cosyvoice_lite.export.install.models import add_model
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.phonemes.timing import as_written
from cosyvoice_lite.runtime.speech import Word, words_of
from cosyvoice_lite.runtime.text import Lexicon
from cosyvoice_lite.runtime.text.reader import read
from support.tiny_piper import write_voice

TEXT = "Dr. Lane paid $27.45 for all of the books—twice. Then 3 & 4 left."
WORDS = ["Dr.", "Lane", "paid", "$27.45", "for", "all", "of", "the", "books—", "twice."]
WORDS += ["Then", "3", "&", "4", "left."]


@pytest.fixture(scope="module")
def tts(models_with, real_piper, tmp_path_factory):
    with Synthesizer(models=models_with(real_piper), data=tmp_path_factory.mktemp("data")) as tts:
        yield tts


@pytest.mark.parametrize(
    ("language", "source", "spoken", "expected"),
    [
        (
            "en",
            "It is $5 or 20 21.",
            "It is five dollars or twenty twenty-one.",
            "It 0 1|is 1 2|$5 2 4|or 4 5|20 5 6|21. 6 7",
        ),
        ("en", "Ask WHO first", "Ask the health body first", "Ask 0 1|WHO 1 4|first 4 5"),
        ("en", "no no, 2 no", "no no, two no", "no 0 1|no, 1 2|2 2 3|no 3 4"),
        ("zh", "花了25元，“好”。", "花 了 二 十 五 元， “好”。", "花 0 1|了 1 2|25 2 5|元， 5 6|“好”。 6 7"),
        (
            "en",
            "On March 3, 2031 go 27 km",
            "On March third, twenty thirty-one go twenty-seven kilometers",
            "On 0 1|March 1 2|3, 2 3|2031 3 5|go 5 6|27 6 7|km 7 8",
        ),
        ("zh", "涨了5%，共¥3", "涨 了 百 分 之 五 共 三 元", "涨 0 1|了 1 2|5%， 2 6|共 6 7|¥3 7 9"),
        ("ja", "東京へ行く。", "東京へ 行く。", "東京へ 0 1|行く。 1 2"),
    ],
)
def test_each_written_word_lasts_as_long_as_what_is_said_for_it(language, source, spoken, expected, tmp_path):
    lexicon = Lexicon(tmp_path / "lexicon.json")
    lexicon.add("WHO", "the health body")
    [segment] = read([source], language, lexicon)
    said = [Word(text, second, second + 1) for second, text in enumerate(spoken.split())]
    words = as_written(segment, said)
    assert "|".join(f"{text} {start:.0f} {end:.0f}" for text, start, end in words) == expected


@pytest.mark.parametrize("speed", [0.5, 1, 3])
def test_words_are_the_writers_and_cover_the_sound(tts, speed):
    speech = tts.say(TEXT, speed=speed)
    words = speech.words
    assert [word.text for word in words] == WORDS
    assert all(one.start < one.end <= other.start for one, other in pairwise(words))
    assert max(words, key=lambda word: word.end - word.start).text == "$27.45"
    loud = np.flatnonzero(np.abs(speech.samples) > 0.05) / speech.sample_rate
    assert (words[0].start, words[-1].end) == pytest.approx((loud[0], loud[-1]), abs=0.25 / speed)


def test_a_cached_phrase_gives_the_words_of_this_request(tts):
    first = tts.say("It costs five dollars.")
    with Synthesizer(tts.settings) as later:  # from the disk
        again = later.say("It costs $5.")
    assert again.cached
    assert again.words[:2] == first.words[:2]
    assert again.words[2] == ("$5.", first.words[2].start, first.words[3].end)


def test_a_stream_gives_each_word_once(tts):
    chunks = list(tts.stream(iter([TEXT[:20], TEXT[20:]])))
    assert [word.text for chunk in chunks for word in chunk.words] == WORDS


def test_a_resampled_voice_keeps_its_times(models_with, real_piper, tmp_path):
    with Synthesizer(models=models_with(real_piper), data=tmp_path / "data") as tts:
        add_model("slow", tts.settings, source=write_voice(tmp_path / "source", sample_rate=8000))
        alone = tts.say("Come in.", real_piper.name).words
        script = f'<speak>Hello. <voice name="{real_piper.name}">Come in.</voice></speak>'
        chunks = list(tts.stream(script, "slow"))
    assert {chunk.sample_rate for chunk in chunks} == {8000}
    assert words_of(chunk for chunk in chunks if chunk.source == "Come in.") == alone
