"""Books as one file or as tagged chapters, read back by ffprobe."""

import shutil
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from cosyvoice_lite.app.batch import folder
from support.books import write_epub
from support.ffmpeg import ffmpeg, ffprobe

BOOK = "# Dusk\n\nHe climbed.\n\n# 风 & =Wind;\n\nThe boat stayed in all day.\n\n# Dawn\n\nHe slept.\n"
TITLES = ["Dusk", "风 & =Wind;", "Dawn"]
M4B = ("--format", "m4b")


@pytest.fixture
def book(batch):
    return lambda content=BOOK, *flags: batch(content, *flags, name="novel.md")


def picture(name):
    ffmpeg("-f", "lavfi", "-i", "testsrc=size=33x47", "-frames:v", 1, name)
    return Path(name).read_bytes()


def samples(path):
    return np.frombuffer(ffmpeg("-i", path, "-vn", "-ar", 24_000, "-f", "f32le", "-"), "<f4")


def tags(path):
    about = ffprobe(path)
    return about["format"].get("tags", {}) | about["streams"][0].get("tags", {})


def stopping_at(number, function):
    calls = count(1)

    def stop(*arguments):
        if next(calls) == number:
            raise KeyboardInterrupt
        return function(*arguments)

    return stop


def titles(path):
    return [chapter["tags"]["title"] for chapter in ffprobe(path)["chapters"]]


@pytest.mark.parametrize("cover", ["c.png", "c.jpg"])
def test_an_m4b_has_marks_tags_cover_and_captions(book, cover):
    image = picture(cover)
    done = book(BOOK, *M4B, "--title", "灯塔", "--author", "Anon", "--cover", cover, "--captions", "srt")
    assert (done.code, sorted(done.files)) == (0, ["novel.m4b", "novel.srt"]), done.messages
    assert [row["file"] for row in done.rows] == ["novel.m4b"] * 3
    assert titles("out/novel.m4b") == TITLES
    assert tags("out/novel.m4b").items() >= {"title": "灯塔", "artist": "Anon", "major_brand": "M4B "}.items()
    assert ffmpeg("-i", "out/novel.m4b", "-map", "0:v", "-c", "copy", "-f", "image2pipe", "-") == image
    heard, marks = samples("out/novel.m4b"), ffprobe("out/novel.m4b")["chapters"]
    assert float(marks[-1]["end_time"]) == pytest.approx(len(heard) / 24_000, abs=0.002)
    book(None, "--sample-rate", 24_000)
    for mark, path in zip(marks, sorted(Path("out").glob("*.wav")), strict=True):
        chapter, start = samples(path), round(float(mark["start_time"]) * 24_000)
        lags = range(start + 1000, start + 1050)  # an AAC encoder leads with 1,024 samples
        assert max(np.corrcoef(chapter, heard[at:][: len(chapter)])[0, 1] for at in lags) > 0.9
    assert f"{float(marks[2]['start_time']):06.3f}".replace(".", ",") in done.files["novel.srt"].decode()


@pytest.mark.parametrize(("cover", "kept"), [("c.png", True), ("c.gif", False)])
def test_an_epub_gives_its_own_title_author_and_cover(batch, cover, kept):
    write_described_epub(Path("b.epub"), {"a.xhtml": "<h1>Dusk</h1><p>He climbed.</p>"}, picture(cover))
    done = batch(None, *M4B, name="b.epub")
    assert tags("out/b.m4b").items() >= {"title": "The Lamp", "artist": "Anon"}.items()
    assert any(stream["disposition"]["attached_pic"] for stream in ffprobe("out/b.m4b")["streams"]) == kept
    assert ("left out" in done.messages) != kept


def write_described_epub(path, pages, cover):
    with ZipFile(write_epub(path, pages)) as plain:
        files = {name: plain.read(name) for name in plain.namelist()}
    files["OEBPS/content.opf"] = files["OEBPS/content.opf"].replace(
        b"<manifest>",
        b'<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>The Lamp</dc:title>'
        b"<dc:creator>Anon</dc:creator></metadata><manifest>"
        b'<item id="c" href="c" media-type="image/png" properties="cover-image"/>',
    )
    with ZipFile(path, "w") as described:
        for name, content in (files | {"OEBPS/c": cover}).items():
            described.writestr(name, content)


def test_a_text_book_gives_its_own_title_and_quotes_go_to_the_dialogue_voice(batch, cli):
    (model,) = cli.models.iterdir()
    book = '书名：灯塔\nAuthor: Anon\n\nChapter 1\n\nHe climbed.\n\nChapter 2\n\n"It is late," she said.\n'
    first = batch(book, "--voice", f"{model.name}/{model.name}", name="b.txt")
    assert tags(Path("out", first.rows[0]["file"])).items() >= {"album": "灯塔", "artist": "Anon"}.items()
    shutil.copytree(model, cli.models / "second")
    second = batch(
        None,
        "--voice",
        f"{model.name}/{model.name}",
        "--dialogue-voice",
        "second/" + model.name,
        name="b.txt",
    )
    assert "1 made, 1 already done" in second.messages


def test_an_m4b_resumes_by_chapter(book, monkeypatch):
    monkeypatch.setattr(folder, "encode_file", stopping_at(3, folder.encode_file))
    assert book(BOOK, *M4B).files == {}
    assert [text for text in book(None, *M4B).spoken if text] == ["Dawn", "He slept."]
    assert book(None, *M4B, "--title", "Other").spoken == []
    assert "He climbed." not in book(BOOK.replace("Dawn", "Noon"), *M4B).spoken
    assert titles("out/novel.m4b")[2] == "Noon"
    assert len(list(Path("out/.batch").rglob("*.aac"))) == 3


def test_an_m4b_with_a_failed_row_is_not_made_unless_that_is_left_out(batch):
    done = batch("id,text,voice\na,One.,\nb,Two.,nobody\nc,Three.,\n", *M4B)
    assert (done.code, done.files) == (1, {}) and "t.m4b was not made" in done.messages
    rest = batch(None, *M4B, "--chapters", "1,3")
    assert (rest.code, rest.spoken, titles("out/t-1,3.m4b")) == (0, [], ["a", "c"])


def test_chapter_files_and_an_m4b_share_their_audio_and_both_stay(book):
    first = book(BOOK, "--format", "aac", "--sample-rate", 24_000)
    second = book(None, *M4B)
    assert second.spoken == [] and second.files.items() > first.files.items()
    assert titles("out/novel.m4b") == TITLES


@pytest.mark.parametrize("format", ["wav", "flac", "mp3", "opus", "aac"])
def test_chapter_files_are_tagged_and_renumbered_without_being_spoken_again(book, format):
    first = book(BOOK, "--format", format, "--author", "Anon")
    path = Path("out", first.rows[1]["file"])
    wanted = {"title": TITLES[1], "artist": "Anon", "album": "novel", "track": "2/3"}
    assert tags(path).items() >= wanted.items()
    before = samples(path)
    assert len(before) / 24_000 == pytest.approx(float(first.rows[1]["seconds"]), abs=0.1)
    assert book(None, "--format", format, "--author", "Anon").files == first.files
    moved = book(BOOK[BOOK.index("# 风") :], "--format", format)
    path = Path("out", moved.rows[0]["file"])
    assert (moved.spoken, tags(path)["track"], "artist" in tags(path)) == ([], "1/2", False)
    np.testing.assert_array_equal(samples(path), before)


def test_a_stop_while_tagging_loses_no_chapter(book, monkeypatch):
    """The tagged file is recorded, but not yet in place."""
    book()
    with monkeypatch.context() as patch:
        patch.setattr(folder.Ledger, "mark_current", stopping_at(2, folder.Ledger.mark_current))
        assert book(None, "--author", "Anon").code == 130
    again = book(None, "--author", "Anon")
    assert (again.spoken, tags("out/01-Dusk.wav")["artist"]) == ([], "Anon")


def test_chosen_chapters_keep_their_numbers_and_leave_the_others_alone(book):
    later = book(BOOK, "--chapters", "2-")
    assert [name[:2] for name in sorted(later.files)] == ["02", "03"]
    assert [row["status"] for row in later.rows] == ["skipped", "done", "done"]
    first = book(None, "--chapters", "１")
    assert len(first.files) == 3 and "earlier runs" not in first.messages
    assert book(None).spoken == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--chapters", "2-5"), "has chapters 1 to 3"),
        (("--chapters", "0"), "has chapters 1 to 3"),
        (("--chapters", "3-2"), "cannot be chosen"),
        (("--chapters", "two"), "must be like"),
        (("--chapters", "1 2"), "must be like"),
        (("--chapters", ","), "must be like"),
        ((*M4B, "--cover", "novel.md"), "not a JPEG or PNG"),
        ((*M4B, "--cover", "none.png"), "no file none.png"),
        ((*M4B, "--sample-rate", "12345"), "for aac"),
        (("--dialogue-voice", "nobody"), "Unknown voice 'nobody'"),
        (("--volume", "-1"), "volume must be"),
    ],
)
def test_a_bad_flag_is_refused_before_anything_is_spoken(book, flags, message):
    done = book(BOOK, *flags)
    assert (done.code, Path("out").exists()) == (2, False) and message in done.messages


def test_a_dry_run_lists_lengths_with_no_model_and_writes_nothing(cli, tmp_path):
    Path("novel.md").write_text(BOOK.replace("He slept.", "He slept well. " * 300), "utf-8")
    cli.flags[1] = str(tmp_path / "no-models")
    done = cli("batch", "novel.md", "--dry-run", "--chapters", "2-3", "--speed", 2)
    assert (done.code, [path.name for path in tmp_path.rglob("*") if path.is_file()]) == (0, ["novel.md"])
    assert done.printed.splitlines() == [
        "    2   0:00:01  风 & =Wind;",
        "    3   0:01:56  Dawn",
        "About 0:01:57 in all.",
    ]


def test_an_id_that_is_not_unicode_still_makes_a_book_and_such_a_title_is_named(batch):
    row = '{"id": "a\\ud800", "text": "Hi."}'
    assert "title has a lone surrogate" in batch(row, *M4B, "--title", "caf\udce9", name="t.jsonl").messages
    assert (batch(row, *M4B, name="t.jsonl").code, titles("out/t.m4b")) == (0, ["a?"])
