import gc
import re
import sys
import tracemalloc

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from cosyvoice_lite.runtime.text import lookahead, reader
from cosyvoice_lite.runtime.text.reader import ReadingOptions, read
from cosyvoice_lite.runtime.text.sentences import CUT_ANYWHERE, Sentence

MARKS = [
    *"*_~`#>|[]()<&\\!?.,:;-=\"'“”。！，「」 \n\r\t😊",
    *(
        "**",
        "```",
        "\n\n",
        "\r\n",
        "\n- ",
        "\n1. ",
        "\n# ",
        ". ",
        " | ",
        "...",
        "<b>",
        "</b>",
        "<p>",
        "<strong>",
        "</strong>",
    ),
]
ODDITIES = [
    *(
        "<script>",
        "</script>",
        "<!--",
        "-->",
        "<a href=",
        "](",
        "[^1]",
        "&amp;",
        "&#0;",
        "<|en|>",
        "<|",
        "|>",
        "\x1b[",
    ),
    *(
        '<break time="1s"/>',
        "<td>",
        "[laughter]",
        "http://",
        "a@b.com",
        "Dr.",
        "U.S.",
        "3",
        "1,000",
        "12:30",
        "$",
        "%",
    ),
    *("kg", "word", "Word", "你好", "今日は", "한국", "嘅", "да", "½", "１", "\u20e3", "\ud800", "\ufdd2"),
]
CONSTRUCTS = r"""
    <think> </think> [THINK] <|channel|>analysis <|end|> [1] [2](#a) 【1†a】 ² † ［＃ ］ {#a} {.b %% ![[
    ]] [[ ::: == \( \) \[ \] $$ $x$ \frac{1}{2} ^ { } <math> </math> <mn> <sup> </sup> <sub> /
    <a§href="#a"> </a> <ol> <li> <i§hidden> </i> (^ ω ^) :D <3 《あ》 按 键 <speak> </speak> <s>
    <voice§name="a"> </voice> <prosody§rate="2"> </prosody> <lang§xml:lang="zh"> <sub§alias="b">
    </sub> <phoneme§ph="ə"> </phoneme> huan2 [h][áng] [R][IY1] /ə/ <say-as§interpret-as="digits">
    </say-as> ‘ ’ [sigh] --- a§long§clause§of§many§words§that§goes§on,§
"""
ODDITIES += [each.replace("§", " ") for each in CONSTRUCTS.split()]
soups = st.lists(st.sampled_from(MARKS + ODDITIES) | st.characters(), max_size=40).map("".join)
languages = st.sampled_from(["auto", "zh", "en", "ja", "yue", "ko", "de"])


def share_of_a_segment(text):
    wide, kana = (
        len(regex.findall(script, text)) for script in (r"[\p{Han}\p{Hangul}]", r"[\p{Hira}\p{Kana}]")
    )
    return wide / 60 + kana / 100 + (len(text) - wide - kana) / 220


@settings(max_examples=300)
@given(soups, languages, st.sets(st.integers(0, 150)), st.sampled_from(["", "other"]), st.booleans())
def test_any_text_gives_sound_segments_however_it_is_cut(text, language, cuts, dialogue_voice, low_latency):
    def read_from(pieces):
        warnings = set()
        return list(
            read(pieces, language, options=ReadingOptions(warnings.add, 0.5, dialogue_voice, low_latency))
        ), warnings

    text += " end"  # a tag at the very end is the one thing that can come too late
    segments, warnings = read_from([text])
    edges = [0, *sorted(cuts), None]
    assert read_from(text[edges[i] : edges[i + 1]] for i in range(len(edges) - 1)) == (segments, warnings)
    assert read_from(iter(text)) == (segments, warnings)
    for segment in segments:
        assert any(map(str.isalnum, segment.text)) != (0 < segment.pause <= 10)
        assert share_of_a_segment(segment.text) <= 1.001
        assert not regex.search(
            r"[\p{Cc}\p{Cs}\p{Cn}\p{Co}]|<\|", segment.text + segment.source + segment.tagged
        )
        assert re.sub(r"\[(laughter|sigh)\]|</?strong>", "", segment.tagged) in ("", segment.text)


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["river", "Apple", "naïve", "河边", "나무"]),
            st.lists(st.sampled_from(MARKS), max_size=3),
        ),
        max_size=80,
    )
)
def test_no_word_is_lost_among_marks(parts):
    text = "".join(f"{word} {''.join(marks)} so " for word, marks in parts)
    for mark, harmless in [("](", "] ("), ("``", "` `"), ("~~", "~ ~"), ("[[", "[ [")]:
        text = text.replace(mark, harmless).replace(mark, harmless)  # a link's target and code are not read
    segments = list(read([text]))
    for said in (
        " ".join(segment.text for segment in segments),
        " ".join(segment.source for segment in segments),
    ):
        assert re.findall("river|Apple|naïve|河边|나무", said) == [word for word, _ in parts]


SHAPES = [
    "word ",
    "河",
    "7",
    "1,",
    "a",
    " ",
    "\n",
    ".",
    "a. ",
    "*a",
    "[",
    "[a](",
    "<a b=",
    "<!--",
    "<script>",
    "`",
    "> ",
    "|a",
    "&",
    "a@",
    "[breath]a",
]
REPEATED_CONSTRUCTS = [
    *(
        "<think>",
        "a <think>",
        "<think>a</think>b ",
        "```\na\n",
        "a [1]",
        "【",
        "a.²",
        "{#a ",
        "%%a",
        "![[",
        "(^",
        "==a",
    ),
    *(
        "$a ",
        "$x$ ",
        "$$a",
        "\\(",
        "\\[a",
        "\\frac{",
        "<math>",
        "<sup>1",
        "<a href='#'>",
        "<i hidden>",
        "<ol><li>",
    ),
    *(
        "<voice name='a'>b",
        "<prosody rate='2'>a</prosody>b",
        "<sub alias='a'>",
        "<phoneme ph='ə'>a</phoneme>",
    ),
    *("河huan2 ", "[h]", "/ə", "河(", "按*a", "“a", "'a ", "a, ", "a\n\n"),
]


def calls_to_read(text):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        for _ in read(
            [text], options=ReadingOptions(paragraph_pause=1, dialogue_voice="b", low_latency=True)
        ):
            pass
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_work_grows_in_line_with_the_text(shape):
    short, long = (calls_to_read(shape * (size // len(shape))) for size in (3100, 9300))
    assert long <= 3.5 * short


@pytest.mark.slow
@pytest.mark.parametrize("shape", REPEATED_CONSTRUCTS)
def test_work_grows_in_line_with_any_construct(shape):
    list(read([shape * 3]))  # patterns are compiled on first use
    short, long = (calls_to_read(shape * (size // len(shape))) for size in (1500, 4500))
    assert long <= 3.6 * short


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_later_stages_see_only_a_bounded_stretch_of_100_000_characters(shape, monkeypatch):
    """Their patterns are then linear in the text, whatever they cost on one stretch."""
    lengths = []
    monkeypatch.setattr(
        reader, "cleaned", lambda sentence, _: lengths.append(len(sentence.text)) or Sentence()
    )
    list(read(["a", shape * (100_000 // len(shape))]))
    assert 0 < max(lengths) <= CUT_ANYWHERE + 100


def test_an_unclosed_construct_is_not_scanned_again_for_each_piece():
    class Counting:
        scanned = 0

        def match(self, text, start, end, partial):
            self.scanned += min(end, len(text)) - start
            return regex.compile("<[^>]*>").match(text, start, end, partial=partial)

    pattern, text = Counting(), lookahead.Lookahead(iter("<" + "a" * 1_000_000))
    assert text.match(pattern) is None
    assert pattern.scanned < 3 * lookahead.REACH


@pytest.mark.slow
def test_memory_does_not_grow_with_the_text():
    def peak(sentences):
        tracemalloc.start()
        try:
            pieces = (
                f"Here is **item** {number % 100}, and 你好 to all of you. " for number in range(sentences)
            )
            for count, _ in enumerate(read(pieces)):
                if count % 50 == 0:
                    gc.collect()  # which empties Python's free lists, of up to 2,000 tuples of each length
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(100)  # rules are compiled on first use
    assert peak(1000) < peak(100) + 60_000  # the text alone would take 80 kB


@given(soups, languages)
def test_every_character_knows_its_place_in_the_source(text, language):
    for segment in read([text], language):
        origins = [origin for run in segment.runs for origin in run.origins]
        assert len(origins) == sum(len(run.written or run.text) for run in segment.runs)
        assert origins == sorted(origins)
        assert all(0 <= start <= end <= len(segment.source) for start, end in origins if segment.source)
