from pathlib import Path

import numpy as np
import pytest
import soundfile

from cosyvoice_lite.app.batch.voice_over import fitted, track
from support.books import read_items

SRT = (Path(__file__).parents[2] / "data" / "subtitles.srt").read_text()
CUES = [((1, 3), "The ferry has left."), ((4, 6), "Nobody waved.")]
VTT = """WEBVTT - by the harbour
Kind: captions

STYLE
::cue { color: red }

first
00:01.000 --> 00:03.000 align:start
<v Keeper>The <00:01.500><c>ferry</c>
has&#32;left.

NOTE not to be spoken

00:03.000 --> 00:04.000

00:04.000 --> 00:06.000
- Nobody waved.
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.srt", SRT),
        ("s.txt", SRT),
        ("s.srt", SRT.replace(",000", "")),
        ("s.vtt", VTT),
        ("s.srt", SRT.replace("\n", "\r\r\n")),
        ("s.srt", SRT.replace("\n\n", "\n").replace(",000", ".0").replace(" --> ", "->")),
        ("s.srt", SRT.replace("The ferry ", '{\\an8}<font color="red"><i>The ferry</i></font>\n')),
        ("s.srt", SRT + "\n3\n00:00:07,000 --> 00:00:08,000\n♪ ♪\n\n4\n00:00:08,000 --> 00:00:09,000\n"),
    ],
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_subtitles_as_people_have_them(tmp_path, name, content, codec):
    (tmp_path / name).write_bytes(content.encode(codec))
    assert [(item.span, item.text) for item in read_items(tmp_path / name, print)] == CUES


def test_a_number_may_be_a_cues_text(tmp_path):
    (tmp_path / "s.srt").write_text(
        SRT.replace("The ferry has left.", "42").replace("Nobody waved.", "No\n7")
    )
    assert [item.text for item in read_items(tmp_path / "s.srt", print)] == ["42", "No 7"]


def test_a_timetable_is_no_subtitle_file(tmp_path):
    (tmp_path / "l.txt").write_text("9:00 -> 10:30 Welcome\n")
    assert [item.text for item in read_items(tmp_path / "l.txt", print)] == ["9:00 -> 10:30 Welcome"]


def starts(path):
    """When sound begins after half a second of silence."""
    samples, rate = soundfile.read(path)
    heard = np.flatnonzero(np.abs(samples) > 0.01) / rate
    return heard[np.diff(heard, prepend=-1) > 0.5].tolist()


def test_subtitles_make_one_track_with_each_cue_at_its_time(batch):
    done = batch(SRT, name="s.srt")
    assert (done.code, done.spoken, list(done.files)) == (0, [text for _, text in CUES], ["s.wav"])
    assert starts("out/s.wav") == pytest.approx([1, 4], abs=0.05)
    assert soundfile.info("out/s.wav").duration == 6
    retimed = batch(SRT.replace("00:00:0", "00:00:1", 2), "--format", "flac", name="s.srt")
    assert (retimed.spoken, starts("out/s.flac")) == ([], pytest.approx([4, 11], abs=0.05))


def test_a_cue_that_cannot_fit_is_reported_on_every_run(batch):
    for content in (SRT.replace("00:00:03,000", "00:00:01,100"), None):
        done = batch(content, name="s.srt")
        assert done.code == 0 and "warning: line 2: The cue does not fit: it lasts 0.1 s" in done.messages
        assert ["does not fit" in row["message"] for row in done.rows] == [True, False]


@pytest.mark.parametrize(("seconds", "lasts"), [(3, 2.02), (1.6, 1.6), (0.5, 2.02 / 1.5)])
def test_speech_is_sped_up_within_reason_at_the_same_pitch(seconds, lasts):
    tone = np.pad(np.cos(2 * np.pi * 200 * np.arange(16_000) / 8000, dtype=np.float32), 4000)
    result = fitted(tone, seconds, 8000)
    assert len(result) / 8000 == pytest.approx(lasts, abs=0.001)
    assert np.abs(np.fft.rfft(result, 80_000)).argmax() / 10 == pytest.approx(200, abs=1)


def test_overlapping_cues_are_both_heard_on_time():
    clips = [(1, np.full(4, 1, np.float32)), (2, np.full(1, 2, np.float32)), (4, np.full(3, 4, np.float32))]
    assert np.concatenate([chunk.samples for chunk in track(clips, 5, 1)]).tolist() == [0, 1, 3, 1, 5, 4, 4]


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ("00:00:00,500", "ends before it starts"),
        ("00:00:0x,000", "times are not"),
        ("99:00:00,000", "24 hours"),
    ],
)
def test_a_cue_with_bad_times_fails_alone(batch, time, message):
    done = batch(SRT.replace("00:00:03,000", time), name="s.srt")
    assert (done.code, done.spoken) == (1, ["Nobody waved."]) and message in done.rows[0]["message"]
    assert starts("out/s.wav") == pytest.approx([4], abs=0.05)


def test_what_cannot_be_a_voice_over_is_refused(batch):
    Path("out").mkdir()
    assert "would overwrite the input" in batch(SRT, "--captions", "srt", name="out/s.srt").messages
    assert "not a book" in batch(SRT, "--format", "m4b", name="s.srt").messages
    assert "nothing to say" in batch("WEBVTT\n", name="s.vtt").messages
    assert "nothing to say" in batch("[Script Info]\n", name="s.ass").messages
    assert [path.read_text() for path in Path("out").iterdir()] == [SRT]
