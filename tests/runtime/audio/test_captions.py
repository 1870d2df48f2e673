from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosyvoice_lite.runtime.audio.captions import Captioner, Cue, srt, vtt
from cosyvoice_lite.runtime.audio.cues import cut, lines
from cosyvoice_lite.runtime.speech import Chunk, Word
from support.ffmpeg import ffmpeg

RATE = 22_050
LONG = (
    "The keeper climbed the ninety steps before dusk, trimmed the wick with his old scissors, "
    "and waited for the ferry."
)


def test_cues_follow_sentences_in_the_users_words():
    def chunk(seconds, text, source, sentence):
        return Chunk(np.zeros(int(seconds * RATE), np.float32), RATE, text, source, sentence)

    spoken = [
        chunk(1, "five dollars", "$5", 0),
        chunk(0.5, "five dollars", "$5", 0),
        chunk(2, "", "[pause]", 1),
        chunk(1, "again", "Again,\n\nagain", 2),
        chunk(1, "again", "Again,\n\nagain", 3),
    ]
    captioner = Captioner()
    assert list(captioner.through(spoken)) == spoken
    assert captioner.cues == [(0, 1.5, "$5"), (3.5, 4.5, "Again, again"), (4.5, 5.5, "Again, again")]


def test_caption_files():
    cues = [Cue(55, 59.9996, "你好"), Cue(3720, 3723.004, "a < b & c")]
    assert srt(cues) == (
        "1\n00:00:55,000 --> 00:01:00,000\n你好\n\n2\n01:02:00,000 --> 01:02:03,004\na < b & c\n\n"
    )
    assert vtt(cues) == (
        "WEBVTT\n\n00:00:55.000 --> 00:01:00.000\n你好\n\n01:02:00.000 --> 01:02:03.004\na &lt; b &amp; c\n\n"
    )


@pytest.mark.parametrize("write", [srt, vtt])
def test_a_player_shows_markup_as_it_was_typed(write):
    text = "<b>x</b> &amp;\n\n2\n00:00:05,000 --> 00:00:06,000\ny"
    shown = ffmpeg("-i", "-", "-f", "ass", "-", data=write([Cue(0, 1, text)]).encode()).decode()
    (line,) = [line for line in shown.splitlines() if line.startswith("Dialogue")]
    assert line.replace("\u2060", "").replace("\\N", " ").endswith(",," + " ".join(text.split()))


def test_a_long_sentence_is_cut_at_a_clause_into_even_lines():
    assert srt([Cue(0, 11.4, LONG)]) == (
        "1\n00:00:00,000 --> 00:00:04,900\nThe keeper climbed the\nninety steps before dusk,\n\n"
        "2\n00:00:04,900 --> 00:00:11,400\n"
        "trimmed the wick with his old scissors,\nand waited for the ferry.\n\n"
    )


def test_a_cue_starts_with_its_first_word():
    words = tuple(Word(text, n * n / 50, (n + 1) ** 2 / 50) for n, text in enumerate(LONG.split()))
    chunks = [Chunk(np.zeros(8 * RATE, np.float32), RATE, LONG, LONG, n, words) for n in range(2)]
    captioner = Captioner()
    list(captioner.through(chunks))
    assert [cue.start for cue in cut(captioner.cues, captioner.words)] == [0, 1.28, 8, 9.28]
    assert [cue.text for cue in captioner.cues] == [LONG, LONG]


def test_chinese_lines_hold_sixteen_and_start_with_no_punctuation():
    halves = [
        "各位旅客请注意，开往北京南站的列车马上就要进站了，",
        "请大家站在黄色安全线以内排队等候，照顾好老人和小孩。",
    ]
    assert [cue.text for cue in cut([Cue(0, 5, "".join(halves))])] == halves
    assert lines("列车马上就要进站了，请大家排队等候。") == ["列车马上就要进站了，", "请大家排队等候。"]


WORDS = [
    "a",
    "ferry,",
    "waited.",
    "unquestionably",
    "你好",
    "列车马上就要进站了，",
    "“はい”",
    "x" * 50,
    "สวัสดี" * 9,
]


@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=40), st.sampled_from([" ", ""]), st.floats(0.1, 60)
)
def test_every_cue_is_within_the_limits_and_no_text_is_lost(words, space, seconds):
    cues = list(cut([Cue(1, 1 + seconds, space.join(words))]))
    shown = [line for cue in cues for line in lines(cue.text)]
    assert "".join(shown).replace(" ", "") == "".join(words)
    assert all(0 < len(line) <= 42 and sum("一" <= each <= "鿿" for each in line) <= 16 for line in shown)
    assert all(0 < cue.end - cue.start <= 7.0001 and len(lines(cue.text)) <= 2 for cue in cues)
    assert cues[0].start == 1 and all(one.end <= other.start for one, other in pairwise(cues))
