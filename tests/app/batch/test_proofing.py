"""Mending a finished book a sentence at a time: on the command line, and as a job."""

import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile

from cosyvoice_lite.runtime.text import Lexicon
from support.books import write_epub
from support.server import wait_until
from support.stage import staged

BOOK = (
    "# One\n\nIt was late. Then Siobhan came.\n\nShe sat.\n\n# Two\n\nWe saw Siobhan and John. It rained.\n"
)


@pytest.fixture
def book(batch):
    return lambda text=None, *flags: batch(text, *flags, name="b.md")


def kept():
    return sorted(Path("out/.batch").glob("sentences/*/audio/*/*"))


@pytest.mark.parametrize("format", ["wav", "mp3", "m4b"])
def test_only_changed_sentences_are_spoken_and_the_result_is_a_fresh_runs(book, cli, format):
    book(BOOK, "--format", format)
    Lexicon(cli.data / "lexicon.json").add("Siobhan", "Shivawn")
    mended = book(BOOK.replace("She sat", "He sat"), "--format", format)
    assert mended.spoken == ["Then Siobhan came.", "He sat.", "We saw Siobhan and John."]
    assert len(kept()) == 7  # the earlier takes have gone
    shutil.rmtree("out")
    assert book(None, "--format", format).files == mended.files


def test_a_torn_sentence_is_spoken_again(book):
    first = book(BOOK)
    kept()[0].write_bytes(kept()[0].read_bytes()[:-9])
    for path in Path("out").glob("*.wav"):
        path.unlink()
    again = book()
    assert (len(again.spoken), again.files) == (1, first.files)


def test_a_retake_lasts_though_chapters_move(book):
    first = book(BOOK)
    second = book(None, "--retake", "then  siobhan", "--retake", "2:3")
    assert second.spoken == ["Then Siobhan came.", "It rained."] and second.files != first.files
    moved = book("# Nought\n\nHello.\n\n" + BOOK)
    assert moved.spoken == ["Nought", "Hello."]
    assert np.array_equal(
        *(
            soundfile.read(io.BytesIO(each))[0]
            for each in (moved.files["02-One.wav"], second.files["01-One.wav"])
        )
    )
    missed = book(None, "--retake", "dragon")
    assert (missed.code, missed.spoken) == (2, []) and "No sentence matches 'dragon'" in missed.messages


def test_a_books_markup_reaches_the_voice(book):
    plain = float(book("One. Two.\n").rows[0]["seconds"])
    assert float(book('One. <break time="2s"/> Two.\n').rows[0]["seconds"]) == pytest.approx(
        plain + 2, abs=0.002
    )


def test_a_dry_run_shows_unusual_names_and_what_would_fail(book, batch):
    assert [line.split()[:2] for line in book(BOOK, "--dry-run").printed.splitlines()[-2:]] == [
        ["Unusual", "names,"],
        ["2", "Siobhan"],
    ]
    done = batch("text,voice\nHi.,\nHi.,nobody\n你好。,\n", "--dry-run")
    assert done.code == 1 and "line 2" not in done.messages
    assert (
        "line 3: Unknown voice 'nobody'" in done.messages
        and "line 4: No installed voice speaks zh" in done.messages
    )


def test_sentences_with_warnings_are_listed_with_their_numbers(book):
    assert book("# One\n\nIt was late, as ever. 你好。\n").printed.splitlines()[-1].split() == [
        "1:3",
        "你好。",
    ]


@pytest.fixture
def stage(tmp_path, tiny_piper, models_with):
    with staged(models_with(tiny_piper), tmp_path / "data") as stage:
        yield stage


def started(stage, content=BOOK, name="b.md", **fields):
    reply = stage.client.post("/api/jobs", files={"file": (name, content)}, data=fields)
    return f"/api/jobs/{reply.raise_for_status().json()['id']}"


def ended(stage, url):
    return wait_until(
        lambda: (job := stage.client.get(url).json())["state"] not in ("queued", "running") and job
    )


def test_a_job_is_heard_corrected_and_updated(stage):
    client = stage.client
    job = ended(stage, url := started(stage, format="wav", captions="srt"))
    assert [each["title"] for each in client.get(f"{url}/chapters").json()["chapters"]] == ["One", "Two"]
    sentences = client.get(f"{url}/sentences", params={"chapter": 2}).json()["sentences"]
    assert [each["text"] for each in sentences] == ["Two", "We saw Siobhan and John.", "It rained."]
    stage.spoken.clear()
    before = client.get(f"{url}/sentences/1/2/audio").content
    assert stage.spoken == []
    assert client.post(f"{url}/sentences/1/2", json={"retake": True}).json()["take"] == 1
    assert client.post(f"{url}/sentences/1/3", json={"text": "Ann came. Bo too."}).json()["pending"]
    client.post(f"{url}/sentences/1/4", json={"omit": True}).raise_for_status()
    client.post(f"{url}/sentences/2/3", json={"text": "No."}).raise_for_status()
    assert not client.post(f"{url}/sentences/2/3", json={"restore": True}).json()["pending"]
    assert client.post(f"{url}/sentences/1/1", json={"text": "***"}).json()["reason"] == "no_words"
    assert client.post(f"{url}/sentences/1/9", json={}).status_code == 404
    auditioned = client.get(f"{url}/sentences/1/2/audio").content
    stage.spoken.clear()
    client.post(f"{url}/update").raise_for_status()
    assert ended(stage, url)["changes"] == 0
    assert [each.segment.source for each in stage.spoken] == ["It was late.", "Ann came.", "Bo too."]
    assert before != auditioned == client.get(f"{url}/sentences/1/2/audio").content
    captions = zipfile.ZipFile(io.BytesIO(client.get(job["download_url"]).content)).read("01-One.srt")
    assert captions.decode().splitlines()[2::4] == ["One", "It was late.", "Ann came.", "Bo too."]


def test_a_cancelled_job_keeps_the_sentences_of_its_unfinished_chapter(stage):
    url = started(stage, "# One\n\nHi.\n\n# Two\n\nIt was late. 你好。 Please hold.\n")
    wait_until(
        lambda: (
            len(list(stage.synthesizer.settings.data.glob("jobs/*/work/.batch/sentences/*/audio/*/[!.]*")))
            >= 4
        )
    )
    assert len(stage.client.get(f"{url}/chapters").json()["chapters"]) == 1
    stage.client.post(f"{url}/cancel")
    wait_until(lambda: not stage.under_way)
    stage.spoken.clear()
    stage.release.set()
    stage.client.post(f"{url}/resume")
    assert ended(stage, url)["state"] == "done"
    assert [each.segment.source for each in stage.spoken] == ["你好。", "Please hold."]  # which gave no sound
    assert [each["text"] for each in stage.client.get(f"{url}/chapters").json()["flagged"]] == ["你好。"]


def test_an_m4b_is_finished_without_its_damaged_chapter_and_its_model_names_it(stage, tmp_path):
    epub = write_epub(tmp_path / "b.epub", {"1": "<p>One.</p>", "2": None, "3": "<p>Three.</p>"})
    job = ended(stage, url := started(stage, epub.read_bytes(), "b.epub", format="m4b"))
    assert (job["state"], job["download_url"]) == ("failed", None)
    stage.client.post(f"{url}/resume", params={"skip_failed": True})
    job = ended(stage, url)
    assert (job["state"], job["failed"]) == ("done", 1) and stage.client.get(job["download_url"]).content[
        4:8
    ] == b"ftyp"
    assert stage.client.delete("/api/models/en_US-tiny-low").json()["used_by"] == [
        {"id": job["id"], "name": "b.epub"}
    ]
