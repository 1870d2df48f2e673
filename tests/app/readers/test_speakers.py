"""Who says what, in scripts and subtitles."""

import pytest

from cosyvoice_lite.app.readers.sources import read_source
from cosyvoice_lite.runtime.errors import BadInput


def turns(path, text, **options):
    path.write_text(text, "utf-8")
    return [(item.speaker, item.text) for item in read_source(path, [].append, **options).items]


def srt(*cues):
    return "".join(
        f"{n + 1}\n00:00:{3 * n:02},000 --> 00:00:{3 * n + 3:02},000\n{cue}\n\n" for n, cue in enumerate(cues)
    )


def test_a_script_without_its_labels_and_directions(tmp_path):
    script = """The Ferry

        Scene 1: a quay
        [A bell rings.]
        Ana: Is it here? (looks around) It is 5:30.
        **Ben:** It cost five (plus tax), I think. [laughter]
        And more (sighs) besides.
        ANA (quietly): Listen: go. [pause:1s] Now.
        (They board.)
        Dr. Hale:
        Wait!
        老周（笑）：上船吧。【锣声】
        Ben: *laughs* That is *so* late.
        Ana: Yes, [it](/ɪt/) is 银[h][áng].
        Ben: No.
    """
    assert turns(tmp_path / "a.txt", script) == [
        ("", "The Ferry"),
        ("Ana", "Is it here? It is 5:30."),
        ("Ben", "It cost five (plus tax), I think. [laughter] And more besides."),
        ("Ana", "Listen: go. [pause:1s] Now."),
        ("Dr. Hale", "Wait!"),
        ("老周", "上船吧。"),
        ("Ben", "That is *so* late."),
        ("Ana", "Yes, [it](/ɪt/) is 银[h][áng]."),
        ("Ben", "No."),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Warning: door open.", "Error: fan failed.", "Warning: low oil.", "Error: no fuel."],
        ["Monday: fish.", "Tuesday: soup.", "Friday: pie."],
        ["他说：走吧。", "她问：去哪？", "他说：回家。", "她问：现在？"],
    ],
)
def test_a_list_with_colons_is_no_script(tmp_path, lines):
    assert turns(tmp_path / "a.txt", "\n".join(lines)) == [("", line) for line in lines]


def test_labels_of_sounds_and_speakers_in_subtitles(tmp_path):
    cues = [
        "[door creaks]",
        "MARA: Who is it?",
        "(sighs) Tell me.",
        "[Tom] The wind.",
        "[SPEAKER_01]: Shut it.",
        "[Music] Remember: go.",
        "[音乐][笑声](掌声)谢谢。",
        r"Late.\NVery\hlate.",
        "(Is he gone?)",
    ]
    assert turns(tmp_path / "a.srt", srt(*cues)) == [
        ("MARA", "Who is it?"),
        ("MARA", "Tell me."),
        ("Tom", "The wind."),
        *(
            ("SPEAKER_01", text)
            for text in ["Shut it.", "Remember: go.", "谢谢。", "Late. Very late.", "(Is he gone?)"]
        ),
    ]


def test_two_speakers_share_a_cue_with_a_pause_between(tmp_path):
    (path := tmp_path / "a.srt").write_text(srt("- Are you coming\n- No"))
    first, second = read_source(path, print).items
    assert (first.text, second.text, first.span[0], second.span[1]) == ("Are you coming", "No", 0, 3)
    assert second.span[0] - first.span[1] == pytest.approx(0.25)


def test_rolling_captions_say_each_line_once_and_a_repeated_cue_twice(tmp_path):
    rolling = srt(" \none", "one\n ", "one\ntwo", "two\n ", "two\xa0\nthree")
    (path := tmp_path / "a.srt").write_text(rolling)
    assert [(item.span[0], item.text) for item in read_source(path, print).items] == [
        (0, "one"),
        (6, "two"),
        (12, "three"),
    ]
    assert turns(path, srt("No.", "No.")) == [("", "No.")] * 2


def test_ass_sbv_and_voice_spans(tmp_path):
    ass = r"""[Script Info]
        [Events]
        Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
        Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,No.
        Dialogue: 0,0:00:01.00,0:00:03.50,Default,Ana,0,0,0,,{\i1}Late,{note}\Nagain.
        Dialogue: 1,0:00:01.00,0:00:03.50,Shadow,Ana,0,0,0,,Late,\Nagain.
        Dialogue: 0,0:00:04.00,0:00:05.00,Sign,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}"""
    assert turns(tmp_path / "a.ass", ass) == [("Ana", "Late, again.")]
    assert turns(tmp_path / "a.sbv", "0:00:01.000,0:00:03.000\nGate\n7\n\n0:00:04.000,0:00:06.000\nGo.") == [
        ("", "Gate 7"),
        ("", "Go."),
    ]
    vtt = "WEBVTT\n\n00:01.000 --> 00:03.000\n<v.loud Ana Lee>Go.</v><v Ben>No.</v>"
    assert turns(tmp_path / "a.vtt", vtt) == [("Ana Lee", "Go."), ("Ben", "No.")]


@pytest.mark.parametrize(
    "cues",
    [
        ["We", "We are", "We are off.", "Are", "Are you", "Are you in?"],
        ["<u>We</u> are off.", "We <u>are</u> off.", "We are <u>off.</u>", *["Are you in?"] * 3],
    ],
)
def test_captions_that_come_again_for_each_word_are_said_once(tmp_path, cues):
    (path := tmp_path / "a.srt").write_text(srt(*cues))
    assert [(item.span, item.text) for item in read_source(path, print).items] == [
        ((0, 9), "We are off."),
        ((9, 18), "Are you in?"),
    ]


def test_a_name_that_comes_once_among_speakers_and_more_sounds(tmp_path):
    cues = srt("MARA: Go.", "*phone rings*", "小明：好的（掌声）", "Listen: it is late.")
    assert turns(tmp_path / "a.srt", cues) == [
        ("MARA", "Go."),
        ("小明", "好的"),
        ("小明", "Listen: it is late."),
    ]


@pytest.mark.parametrize(
    ("name", "layout", "cast"),
    [
        ("a.txt", "[00:0{n}] {name}: {text}\n", ()),
        ("a.txt", "{n}. {name}: {text}\n", ()),
        ("a.md", "**{name}:** {text}\n\n", ()),
        ("a.html", "<p><b>{name}:</b> {text}</p>", ()),
        ("a.txt", "{name} - {text}\n", ("ana", "ben")),
        ("a.txt", "INT. A QUAY\n\n{name}\n(quietly)\n{text}\n\n", ("ana", "ben")),
    ],
)
def test_the_layouts_of_a_script(tmp_path, name, layout, cast):
    said = [("Ana", "Is it here?"), ("Ben", "Not yet."), ("Ana", "When?"), ("Ben", "Soon.")]
    script = "".join(layout.format(n=n, name=who, text=text) for n, (who, text) in enumerate(said, 1))
    assert turns(tmp_path / name, script, cast=cast) == said


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("LRC", "[ti:Song]\n[00:01.00]Hello there\n"),
        ("TTML", '<?xml version="1.0"?>\n<tt xmlns="http://www.w3.org/ns/ttml"><p>Hello</p></tt>'),
        ("SAMI", "<SAMI>\n<SYNC Start=1000><P>Hello\n"),
        ("MicroDVD", "{0}{25}Hello|there\n"),
    ],
)
def test_other_subtitles_are_refused_by_name(tmp_path, format, text):
    with pytest.raises(BadInput, match=format):
        turns(tmp_path / "a.txt", text)
