"""SSML, exact pronunciation, dialogue, pauses and flushing. The expected readings are model-labelled."""

import pytest

from cosyvoice_lite.runtime.text import FLUSH, Lexicon, arpabet
from cosyvoice_lite.runtime.text.reader import ReadingOptions, read


def segments(text, language="auto", lexicon=None, **options):
    whole = list(read([text], language, lexicon, options=ReadingOptions(**options)))
    assert list(read(iter(text), language, lexicon, options=ReadingOptions(**options))) == whole
    return whole


def exact(text, lexicon=None):
    runs = [run for segment in segments(text, lexicon=lexicon) for run in segment.runs]
    return [(run.text, run.ipa or run.pinyin) for run in runs if run.is_exact]


@pytest.mark.parametrize(
    ("attributes", "text", "language", "spoken"),
    [
        ('"characters"', "nasa2", "en", "N A S A two"),
        ('"cardinal"', "1984", "en", "one thousand nine hundred eighty-four"),
        ('"number" format="digits"', "20", "en", "two zero"),
        ('"ordinal"', "112", "en", "one hundred twelfth"),
        ('"ordinal"', "2", "zh", "第二"),
        ('"telephone"', "555-10", "en", "five five five, one zero"),
        ('"fraction"', "3/4", "en", "three quarters"),
        ('"date" format="dmy"', "3/4/2031", "en", "April third, twenty thirty-one"),
        ('"date" format="yyyymmdd"', "20310304", "zh", "二零三一年三月四日"),
        ('"date" format="md"', "3/4", "en", "March fourth"),
    ],
)
def test_say_as(attributes, text, language, spoken):
    [segment] = segments(f"<say-as interpret-as={attributes}>{text}</say-as>", language)
    assert (segment.text, segment.source) == (spoken, text)


def test_a_substitute_is_spelled_out_and_the_caption_keeps_the_writers_words():
    [segment] = segments(
        '<speak>Ask\n<sub alias="3 M &lt;|en|&gt;">Inc. Co.</sub>\nNow, H<sub>2</sub>O</speak>'
    )
    assert segment.source == "Ask Inc. Co. Now, H2O"
    assert segment.text.startswith("Ask three M Now")


def test_styles_nest_and_end():
    text = """<speak><s>One</s><s>Two</s><voice name="b">Three <prosody rate="50%" volume="+6dB">four
        <prosody rate="+50%" pitch="+0Hz">five</prosody></prosody>?</voice>
        <lang xml:lang="zh-CN">6</lang> 7</speak>"""
    warnings = []
    assert [
        (each.text, each.voice, each.rate, round(each.volume, 1))
        for each in segments(text, warn=warnings.append)
    ] == [
        ("One", "", 1, 1),
        ("Two", "", 1, 1),
        ("Three", "b", 1, 1),
        ("four", "b", 0.5, 2),
        ("five?", "b", 0.75, 2),
        ("六", "", 1, 1),
        ("seven", "", 1, 1),
    ]
    assert warnings == []


@pytest.mark.parametrize(
    ("markup", "named"),
    [
        ('<prosody pitch="high">go</prosody>', "pitch"),
        ('<prosody rate="-200%">go</prosody>', "rate"),
        ("<emphasis>go</emphasis>", "<emphasis>"),
        ('<mstts:express-as style="sad">go</mstts:express-as>', "express-as"),
        ('<audio src="a.wav">go</audio>', "<audio>"),
        ('<mark name="a"/>go', "<mark>"),
        ('<say-as interpret-as="verse">go</say-as>', "interpret-as"),
        ('<say-as interpret-as="ordinal">go</say-as>', "interpret-as"),
        ('<phoneme alphabet="x-sampa" ph="goU">go</phoneme>', "alphabet"),
        ('<phoneme alphabet="pinyin" ph="gow9">go</phoneme>', "ph"),
        ('<phoneme ph="ɡoʊ">go', "must end"),
        ('<lang xml:lang="fi-FI">go</lang>', "fi-FI"),
        ('<break time="soon"/>go', "time"),
    ],
)
def test_what_is_not_honoured_is_told(markup, named):
    warnings = []
    assert "".join(each.text for each in segments(f"<speak>{markup}</speak>", warn=warnings.append)) == "go"
    [warning] = set(warnings)
    assert named in str(warning)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Ask <phoneme alphabet="ipa" ph="ʃɪˈvɔːn">Siobhan</phoneme>.', [("Siobhan", "ʃɪˈvɔːn")]),
        ('<phoneme alphabet="cmu-arpabet" ph="R EH1 D">read</phoneme>', [("read", "ɹˈɛd")]),
        ("Ask [Siobhan](/ʃɪˈvɔːn/) about [it](/docs/)", [("Siobhan", "ʃɪˈvɔːn")]),
        ("I [R][IY1][D] it as /ɹɛd/", [("reed", "ɹˈiːd"), ("rehd", "ɹɛd")]),
        ('请<phoneme alphabet="sapi" ph="huan 2 kuan 3">还款</phoneme>', [("环款", "huan2 kuan3")]),
        ('<phoneme alphabet="py" ph="lǜsè">绿色</phoneme>', [("虑瑟", "lv4 se4")]),
        ("请按时huan2 kuan3。", [("环款", "huan2 kuan3")]),
        ("huan2 kuan3", [("环款", "huan2 kuan3")]),
        ("请还(huán)款，银[h][áng]", [("环", "huan2"), ("航", "hang2")]),
        ("树莓派pi4的mp3和café，a[i][j]", []),
        ("Use sha1 in /usr/bin/ or [A][B]", []),
    ],
)
def test_exact_pronunciation(text, expected):
    assert exact(text) == expected


def test_a_model_gets_its_own_tags_and_its_own_form_of_phonemes():
    [segment] = segments("[sigh]银[h][áng][laughter]到了")
    assert segment.marked(()) == segment.text == "银航到了"
    assert segment.marked(["[sigh]"], lambda run: f"<{run.pinyin}>") == "[sigh]银<hang2>到了"
    assert arpabet.from_ipa("ʃɪˈvɔːn") == ["SH", "IH0", "V", "AO1", "N"]
    assert arpabet.from_ipa("ʁuʒ") is None


def test_the_lexicon_takes_phonemes_symbols_and_either_apostrophe(tmp_path):
    lexicon = Lexicon(tmp_path / "lexicon.json")
    entries = {
        "还款": "huan2 kuan3",
        "Siobhan": "/ʃɪˈvɔːn/",
        "O’Day": "oh day",
        "*nix": "unix",
        "A*": "A star",
    }
    for word, reading in (entries | {"*键": "星号键", "^_^": "smile"}).items():
        lexicon.add(word, reading)
    assert exact("请还款。Hi Siobhan", lexicon) == [("环款", "huan2 kuan3"), ("Siobhan", "ʃɪˈvɔːn")]
    spoken = [
        each.text for each in segments("O'Day runs A* on *nix ^_^, **A** too. 用*键和*键", "auto", lexicon)
    ]
    assert spoken == ["oh day runs A star on unix smile, A too.", "用星号键和星号键"]
    lexicon.remove("O'Day")
    assert len(lexicon.entries()) == 6


@pytest.mark.parametrize(
    "parts",
    [
        ["He said,", '"Go.', 'Now!"', "She left."],
        ["", "“Go,”", "he said of the “old” mill."],
        ["She said,", "‘It’s the boys’ turn.’", "It's 5\" long, 'tis true."],
        ["他说：", "“走吧。”", "这就是所谓的“自由”。"],
        ["", "「はい」", "と彼は「雪国」を置いた。"],
        ["Il dit:", "«Viens!»", "Bon."],
    ],
    ids=lambda parts: ascii(parts[1]),
)
def test_quoted_speech_has_its_own_voice(parts):
    read = segments(" ".join(parts), dialogue_voice="b")
    assert [each.source for each in read] == list(filter(None, parts))
    assert [each.source for each in read if each.voice == "b"] == parts[1:-1]


def test_a_quotation_ends_with_its_paragraph():
    read = segments("“One.\n\n“Two.\n\nThree.", dialogue_voice="b")
    assert [each.voice for each in read] == ["b", "b", ""]


def test_pauses_between_paragraphs():
    text = "\n\n# A\nBo. C\nD\n\n\nE\n\n* * *\n\n<p>F</p><break time='0.1s'/><p>G</p><break time='0s'/>H\n\n"
    read = [each.source or each.pause for each in segments(text, paragraph_pause=0.4)]
    assert read == ["A", 0.4, "Bo.", "C", "D", 0.4, "E", 0.8, "F", 0.1, "G", "H"]


@pytest.mark.parametrize(
    "waiting",
    [
        "Go on",
        "Ask Dr.",
        "It is 5.",
        "Go <b",
        "Go [on",
        "Go $x",
        "Go `on",
        '"Go',
        "Go <think>a",
        "Go<a>on",
        "好(",
        "Go\n",
    ],
)
def test_a_flush_speaks_what_is_waiting(waiting):
    def pieces():
        yield from (waiting, FLUSH)
        pytest.fail("More text was asked for.")

    assert next(read(pieces(), options=ReadingOptions(dialogue_voice="b"))).runs


def test_a_flush_keeps_the_voice_and_the_silence():
    pieces = ["<voice name='b'>One", FLUSH, FLUSH, " two. <think>Hm", FLUSH, "m</thi", FLUSH, "nk>Three"]
    read_so = read(pieces, options=ReadingOptions(paragraph_pause=1))
    assert [(each.source, each.voice) for each in read_so] == [("One", "b"), ("two.", "b"), ("Three", "b")]


@pytest.mark.parametrize(
    ("clause", "rest"),
    [
        ("Well, if you take the early train,", " you will be there" + " and back" * 8),
        ("如果你坐早班火车，", "你就能在中午之前到达那座很远的城市并且"),
    ],
)
def test_a_long_first_sentence_starts_at_its_first_clause(clause, rest):
    def pieces():
        yield from clause + rest
        pytest.fail("More text was asked for.")

    assert next(read(pieces(), options=ReadingOptions(low_latency=True))).source == clause
    sentence = f"{clause}{rest}!"
    assert [each.source for each in segments(f"{sentence} {sentence}", low_latency=True)][1:] == [
        rest.strip() + "!",
        sentence,
    ]
    assert len(segments(f"{clause} go.", low_latency=True)) == 1
