"""The expected sentences are model-labelled."""

import pytest

from cosyvoice_lite.runtime.text.reader import read


@pytest.mark.parametrize(
    "sentences",
    [
        ["One. ", "Two! ", "Three?! ", "four"],
        ["Dr. Lane met Mrs. Ortiz. ", "They left."],
        ["J. K. Rowling wrote it, e.g. this one. ", "Yes."],
        ["It costs $3.50. ", "Version 1.2.3 is at example.com/a.b?c=d. ", "Go."],
        ["He lives in the U.S. and works there."],
        ['"Stop!" he said. ', '"Why?" ', "She left."],
        ["Well... maybe. ", "Or not… ", "No."],
        ["(It is late.) ", "Go home."],
        ["你好。", "吃了吗？！", "吃了"],
        ["他说：“走吧。”", "我们就走了。"],
        ['他说:"走吧。"', '"好。"', "走了"],
        ["3.14是圆周率.", "对吗?", "对"],
        ["这个……我不知道。"],
        ["「行く。」と言った。", "そうですか。"],
        ["안녕하세요. ", "2031. 6. 10. 행사입니다."],
        ["यह घर है। ", "वह पेड़ है।"],
    ],
    ids=lambda sentences: ascii(sentences[0]),
)
def test_one_sentence_a_segment(sentences):
    for pieces in (["".join(sentences)], iter("".join(sentences))):
        assert [segment.source for segment in read(pieces)] == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize(
    "opening",
    [
        "The light is on. ",
        "Is it on?\n",
        "**Done.** ",
        "灯开了。",
        "开了！好",
        "# Title\n",
        "Title\n\n",
        "- one\n- t",
        "<p>Hi</p>",
        "Hi<break/>",
        "If a<b. ",
        "It is 5. ",
    ],
)
def test_a_sentence_does_not_wait_for_more_than_it_must(opening):
    def pieces():
        yield from opening
        pytest.fail("More text was asked for.")

    assert next(read(pieces())).runs


@pytest.mark.parametrize(
    ("unit", "limit"), [("河", 60), ("강 ", 120), ("カ", 100), ("word ", 220), ("x", 220)]
)
@pytest.mark.parametrize("times", [1.1, 2.5, 9])
def test_long_sentences_are_cut_evenly(unit, limit, times):
    text = unit * int(limit * times / len(unit))
    segments = list(read([text]))
    lengths = [len(segment.text) for segment in segments]
    assert max(lengths) <= limit
    assert min(lengths[:-1]) >= limit / 4
    assert "".join(segment.text for segment in segments).replace(" ", "") == text.replace(" ", "")
    assert "".join(segment.source for segment in segments).replace(" ", "") == text.replace(" ", "")


def test_the_cut_prefers_a_clause():
    first, second = "we walked on " * 8 + "to the mill,", "then " + "we walked on " * 10 + "home."
    assert [segment.source for segment in read([f"{first} {second}"])] == [first, second]


def test_the_limit_counts_spelled_words_and_numbers_stay_whole():
    segments = list(read(["They paid " + "$1,777,777 for 12 km and " * 6 + "left."]))
    assert len(segments) > 2
    assert all(len(segment.text) <= 220 for segment in segments)
    for segment in segments:
        assert segment.text.count("one million") == segment.source.count("$1,777,777")
        assert segment.text.count("twelve kilomet") == segment.source.count("12 km")
    assert (
        sum(segment.source.count("$1,777,777") + segment.source.count("12 km") for segment in segments) == 12
    )


def test_one_endless_number_is_captioned_once():
    segments = list(read(["7" * 200]))
    assert [segment.source for segment in segments] == ["7" * 200] + [""] * (len(segments) - 1)
    assert " ".join(segment.text for segment in segments).replace(",", "").split() == ["seven"] * 200
