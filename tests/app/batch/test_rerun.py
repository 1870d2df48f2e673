"""What a batch keeps from run to run: other people's files, its voices, and what each row was made from."""

import shutil
from dataclasses import fields, replace
from pathlib import Path

import pytest

from cosyvoice_lite.app.batch.fingerprint import fingerprint_of
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines import Utterance
from cosyvoice_lite.runtime.request import Request

TABLE = "id,text\na,Apples.\nb,Big bananas.\n"
BOOK = "# One\n\nIt is noon.\n\nThe boat is in.\n\n# Two\n\nNight fell.\n"
M4B = ("--format", "m4b")


def put(name, content=b"mine"):
    (path := Path("out", name)).parent.mkdir(exist_ok=True)
    path.write_bytes(content)


@pytest.mark.parametrize("name", ["a.wav", "a.srt"])
def test_a_file_that_batch_did_not_make_fails_its_row_and_stays(batch, name):
    put(name)
    for done in (batch(TABLE, "--captions", "srt"), batch(None, "--captions", "srt")):
        assert (done.code, done.files[name], sorted(done.files)) == (1, b"mine", [name, "b.srt", "b.wav"])
        assert f"{name} is there already, and batch did not make it" in done.messages


@pytest.mark.parametrize("name", ["t.m4b", "t.vtt"])
def test_a_book_that_batch_did_not_make_is_refused_before_any_work(batch, name):
    put(name)
    done = batch(TABLE, *M4B, "--captions", "vtt")
    assert (done.code, done.spoken, done.files) == (2, [], {name: b"mine"})


def test_a_users_captions_beside_our_audio_outlive_a_change_and_a_new_name(batch):
    batch(TABLE)
    put("a.srt")
    assert batch(TABLE.replace("Apples", "Pears")).files["a.srt"] == b"mine"
    assert batch("id,text\nz,Pears.\n").files["a.srt"] == b"mine"


@pytest.mark.parametrize(("name", "flags"), [("a.wav", ()), ("a.srt", ()), ("t.m4b", M4B)])
def test_a_retake_in_place_of_our_file_is_moved_aside(batch, name, flags):
    first = batch(TABLE, "--captions", "srt", *flags)
    for take, kept in [(b"mine", name), (b"mine again", name.replace(".", "-2."))]:
        put(name, take)
        again = batch(None, "--captions", "srt", *flags)
        assert (again.code, again.files) == (0, first.files)
        assert Path("out/replaced", kept).read_bytes() == take and f"replaced/{kept}" in again.messages


@pytest.mark.parametrize("flags", [(), M4B])
def test_its_own_files_are_known_after_the_state_is_deleted(batch, flags):
    first = batch(TABLE, "--captions", "srt", *flags)
    shutil.rmtree("out/.batch")
    again = batch(None, "--captions", "srt", *flags)
    assert (again.code, again.files, Path("out/replaced").exists()) == (0, first.files, False)


@pytest.mark.parametrize("between", ["\n\n* * *\n\n", " "])
def test_a_change_of_pause_is_a_change(batch, between):
    batch(BOOK, name="b.md")
    done = batch(BOOK.replace("noon.\n\n", f"noon.{between}"), name="b.md")
    assert "1 made, 1 already done" in done.messages


def test_every_field_counts_in_the_fingerprint(tiny_cosyvoice, tmp_path):
    with Synthesizer(models=tiny_cosyvoice.parent, data=tmp_path) as tts, tts.open(Request("Hi.")) as stream:
        (utterance,) = stream.as_read

    def changes(value, but=()):
        for field in fields(value):
            if field.name not in but:
                old = getattr(value, field.name)
                yield replace(value, **{field.name: old + ("x" if isinstance(old, str) else 1)})

    segment, voice = utterance.segment, utterance.voice
    others = [
        *changes(utterance, ("segment", "voice", "options", "held_seconds")),
        *(replace(utterance, options=each) for each in changes(utterance.options)),
        *(replace(utterance, segment=each) for each in changes(segment, ("runs",))),
        *(
            replace(utterance, segment=replace(segment, runs=(each,)))
            for each in changes(segment.runs[0], ("origins",))
        ),
        replace(utterance, segment=replace(segment, volume=0.0)),
        *(replace(utterance, voice=replace(voice, **{name: "x"})) for name in ("name", "revision")),
    ]
    assert len(others) > len(fields(Utterance))
    prints = {fingerprint_of([each], 22_050, "wav", 22_050) for each in (utterance, *others)}
    assert len(prints) == 1 + len(others)


def test_the_narrator_is_chosen_once_and_kept(batch, cli, tiny_cosyvoice):
    first = batch(BOOK, "--chapters", "1", name="b.md")
    shutil.copytree(tiny_cosyvoice, cli.models / tiny_cosyvoice.name)
    rest = batch(None, name="b.md")
    assert {row["voice"] for row in rest.rows} == {first.rows[0]["voice"]}
    assert "1 made, 1 already done" in rest.messages
    assert batch("text\nHi.\n", "--steps", 1).rows[0]["voice"] == f"{tiny_cosyvoice.name}/英文女"


def test_a_kept_voice_has_a_stand_in_for_what_it_cannot_say(batch, cli, tiny_cosyvoice):
    batch(TABLE)
    shutil.copytree(tiny_cosyvoice, cli.models / tiny_cosyvoice.name)
    rows = batch(TABLE + "c,好。\nd,We all said 好 to it.\n", "--steps", 1).rows
    assert [row["voice"].partition("/")[2] for row in rows] == [
        *["en_US-tiny-low"] * 2,
        "中文女",
        "en_US-tiny-low",
    ]
    assert "does not speak zh, so cosyvoice-300m-sft/英文女 read that part" in rows[3]["message"]


def test_a_narrator_who_is_gone_is_not_replaced_unasked(batch, cli):
    first = batch(TABLE)
    (cli.models / "en_US-tiny-low").rename(cli.models / "other")
    done = batch()
    assert (done.code, done.spoken, done.files) == (1, [], first.files)
    assert "begun in the voice en_US-tiny-low/en_US-tiny-low" in done.messages
