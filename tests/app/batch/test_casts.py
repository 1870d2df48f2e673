"""One track from a script, a table or subtitles, with a voice for each speaker."""

import io
import shutil

import av
import numpy as np
import pytest
import soundfile

from cosyvoice_lite.runtime import Synthesizer

PIPER = "en_US-tiny-low"
SHOW = "Ana: Is it here?\n[A bell rings.]\nBen：Not yet. (sighs)\nAna: Wait.\nBen: Yes.\n"


@pytest.fixture
def voices(cli, tiny_cosyvoice):
    shutil.copytree(tiny_cosyvoice, cli.models / tiny_cosyvoice.name)
    cli.flags += ["--quality", "fast"]


def test_a_script_is_one_track_with_its_speakers_in_the_captions(batch, cli):
    done = batch(SHOW, "--cast", f"ana={PIPER}，Ben = {PIPER}", "--captions", "srt", name="show.txt")
    assert (done.code, sorted(done.files), done.spoken) == (
        0,
        ["show.srt", "show.wav"],
        ["Is it here?", "Not yet.", "Wait.", "Yes."],
    )
    assert done.files["show.srt"].decode().splitlines()[2::4] == [
        "Ana: Is it here?",
        "Ben: Not yet.",
        "Ana: Wait.",
        "Ben: Yes.",
    ]
    with Synthesizer(models=cli.models, data=cli.data) as tts:
        seconds = sum(tts.say(text).duration for text in done.spoken) + 3 * tts.settings.paragraph_pause
    assert soundfile.info("out/show.wav").duration == pytest.approx(seconds, abs=0.002)


def test_one_who_is_left_out_gets_a_distinct_voice_and_keeps_it(batch, voices):
    listed = batch(SHOW, "--dry-run", name="show.txt")
    assert [line.split()[:2] for line in listed.printed.splitlines()[-2:]] == [["2", "Ana"], ["2", "Ben"]]
    done = batch(SHOW.replace("Not yet", "No"), "--cast", f"Ana={PIPER}", name="show.txt")
    ana, ben = (row["voice"] for row in done.rows[:2])
    assert (
        ana == f"{PIPER}/{PIPER}" != ben
        and f"Ben is not in the cast, and gets the voice {ben}" in done.messages
    )
    assert batch("Cy: Hi.\n" + SHOW, "--cast", f"Ana={PIPER}", name="show.txt").rows[2]["voice"] == ben


def test_with_too_few_voices_the_notice_says_so(batch):
    assert "Ben is not in the cast, and shares" in batch(SHOW, name="show.txt").messages


@pytest.mark.parametrize(
    ("cast", "words"),
    [
        (f"Anna={PIPER}", "no speaker 'anna'. Its speakers: Ana, Ben."),
        ("Ana", "A cast is like"),
        ("Ana=nobody", "nobody"),
    ],
)
def test_a_mistyped_cast_is_refused(batch, cast, words):
    done = batch(SHOW, "--cast", cast, name="show.txt")
    assert (done.code, done.files) == (2, {}) and words in done.messages


def test_subtitles_and_tables_take_the_same_cast(batch, voices):
    cast = ["--cast", f"Ana={PIPER},Ben=英文男"]
    cues = "1\n00:00:01,000 --> 00:00:09,000\nAna: Go.\nBen: No.\n"
    for done in (
        batch(cues, *cast, name="a.srt"),
        batch("speaker,text\nAna,Go.\nBen,No.\n", *cast, "--join"),
    ):
        assert [row["voice"].partition("/")[2] for row in done.rows] == [PIPER, "英文男"]


def test_join_waits_for_a_failed_row_unless_told_to_skip_it(batch):
    table = "id,text\na,One.\nb,\nc,Two.\n"
    assert batch(table, "--join").files == {}
    done = batch(table, "--join", "--skip-failed")
    assert (done.code, list(done.files), done.spoken) == (1, ["t.wav"], [])
    assert np.any(soundfile.read("out/t.wav")[0])


@pytest.mark.parametrize("count", [255, 256])
def test_a_chapter_list_that_would_stop_short_is_left_out(batch, count):
    book = batch("text\n" + "A\n" * count, "--format", "m4b").files["t.m4b"]
    with av.open(io.BytesIO(book)) as opened:
        assert (len(opened.chapters()), b"chpl" in book) == (count, count == 255)
