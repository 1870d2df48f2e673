import errno
import json
import re
import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import soundfile

from cosyvoice_lite.app.batch import folder
from cosyvoice_lite.app.batch.manifest import write_manifest
from cosyvoice_lite.app.batch.plan import Plan
from cosyvoice_lite.app.readers.item import Item
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.scheduling.scheduler import Scheduler
from cosyvoice_lite.runtime.text import Lexicon
from support.books import read_items, write_epub
from support.ffmpeg import decode, ffmpeg
from support.kokoro import real_kokoro

TABLE = "id,text,speed\na,Apples.,\nb,Big bananas.,\nc,Cherries are red.,\n"
EVERY_ROW = ["Apples.", "Big bananas.", "Cherries are red."]


def test_each_row_becomes_the_audio_of_its_own_text(batch, cli):
    done = batch(TABLE.replace("red.,", "red.,2"))
    assert (done.code, done.spoken, sorted(done.files)) == (0, EVERY_ROW, ["a.wav", "b.wav", "c.wav"])
    assert done.messages.startswith("0/3\n") and "3 made, 0 already done, 0 failed" in done.messages
    assert not list(cli.data.glob("cache/*"))
    with Synthesizer(models=cli.models, data=cli.data, threads=1) as tts:
        for row, text, speed in zip(done.rows, EVERY_ROW, (1, 1, 2), strict=True):
            speech = tts.say(text, speed=speed)
            np.testing.assert_allclose(soundfile.read(f"out/{row['file']}")[0], speech.samples, atol=1e-4)
            assert (row["status"], row["voice"], row["text"]) == ("done", speech.voice, text)
            assert float(row["seconds"]) == pytest.approx(speech.duration, abs=1e-3)


@pytest.mark.slow
def test_real_voices_say_the_same_in_pairs_as_alone(batch, cli, real_piper):
    for model in (real_piper, real_kokoro()):
        (cli.models / model.name).symlink_to(model)
    rows = [(f"Gate {n} is open.", real_piper.name) for n in range(6)]
    rows += [(text, "kokoro/jf_alpha") for text in ("おはよう。", "ありがとう。")]
    rows += [(text, "kokoro/zf_xiaobei") for text in ("你好。", "谢谢。")]
    done = batch("text,voice\n" + "".join(f"{text},{voice}\n" for text, voice in rows))
    assert done.code == 0, done.messages
    with Synthesizer(models=cli.models, data=cli.data, threads=1) as tts:
        for row, (text, voice) in zip(done.rows, rows, strict=True):
            heard = soundfile.read(f"out/{row['file']}")[0]
            np.testing.assert_allclose(heard, tts.say(text, voice).samples, atol=1e-4)


def test_a_bad_row_sets_the_exit_code_and_stops_nothing(batch):
    table = "id,text,voice,instruct\na,One.,nobody,\nb,Two.,,\nc,...,,\nd,Four.,,calm\ne,Five.,,\n"
    done = batch(table)
    assert (done.code, sorted(done.files)) == (1, ["b.wav", "e.wav"])
    assert [row["status"] for row in done.rows] == ["failed", "done", "failed", "failed", "done"]
    assert "error: line 2: Unknown voice 'nobody'" in done.messages
    assert "cosyvoice-300m-instruct" in done.rows[3]["message"]
    mended = batch(table.replace("nobody", "").replace("...", "Three.").replace("calm", ""))
    assert (mended.code, mended.spoken) == (0, ["One.", "Three.", "Four."])


def test_even_an_unforeseen_fault_in_a_row_stops_nothing(batch, monkeypatch):
    real = Synthesizer.open
    monkeypatch.setattr(Synthesizer, "open", lambda self, it: 1 / 0 if "Big" in it.text else real(self, it))
    done = batch(TABLE)
    assert (done.code, sorted(done.files)) == (1, ["a.wav", "c.wav"])
    assert "line 3: ZeroDivisionError" in done.messages


@pytest.mark.parametrize(
    "flags", [("--voice", "nobody"), ("--language", "xx"), ("--speed", "9"), ("--sample-rate", "5")]
)
def test_a_bad_flag_is_refused_once_before_anything_is_written(batch, flags):
    done = batch(TABLE, *flags)
    assert (done.code, done.messages.count("error:"), Path("out").exists()) == (2, 1, False)


def test_a_rerun_redoes_only_what_is_missing_or_changed(batch, cli):
    first = batch(TABLE)
    stamps = [path.stat().st_mtime_ns for path in sorted(Path("out").glob("*.wav"))]
    again = batch()
    assert (again.spoken, again.files, again.rows) == ([], first.files, first.rows)
    assert stamps == [path.stat().st_mtime_ns for path in sorted(Path("out").glob("*.wav"))]

    Path("out/a.wav").unlink()
    Path("out/b.wav").write_bytes(first.files["b.wav"][:-2])
    Path("out/c.wav").write_bytes(first.files["c.wav"][:-100] + b"x" * 100)
    mended = batch()
    assert (mended.spoken, mended.files) == ([], first.files)
    shutil.rmtree("out/.batch/sentences")
    Path("out/a.wav").unlink()
    mended = batch()
    assert (mended.spoken, mended.files) == (EVERY_ROW[:1], first.files)

    assert batch(TABLE.replace("Big", "Ripe")).spoken == ["Ripe bananas."]
    assert batch(TABLE.replace("Apples.,", "Apples.,1.5")).spoken == ["Apples.", "Big bananas."]
    assert batch(TABLE).spoken == ["Apples."]
    Lexicon(cli.data / "lexicon.json").add("Cherries", "Plums")
    assert batch().spoken == ["Cherries are red."]
    assert batch(None, "--voice", first.rows[0]["voice"], "--batch-size", "1").spoken == []


@pytest.mark.parametrize("flags", [("--seed", "1"), ("--sample-rate", "8000"), ("--format", "flac")])
def test_another_setting_redoes_every_row_and_only_another_sound_is_spoken(batch, flags):
    batch(TABLE)
    again = batch(None, *flags)
    assert "3 made" in again.messages and again.spoken == (EVERY_ROW if "--seed" in flags else [])


def test_another_revision_of_the_model_redoes_every_row(batch, cli):
    batch(TABLE)
    (manifest,) = cli.models.glob("*/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"note": "retrained"}))
    assert batch().spoken == EVERY_ROW


@pytest.mark.parametrize("order", ["NABC", "BC", "CAB", "ANBNC", "CCA"])
def test_numbered_rows_keep_their_audio_when_they_move(batch, order):
    texts = dict(zip("ABCN", [*EVERY_ROW, "New."], strict=True))
    first = batch("\n".join(EVERY_ROW), "--captions", "srt", name="l.txt")
    moved = batch("\n".join(texts[letter] for letter in order), "--captions", "srt", name="l.txt")
    assert set(moved.spoken) == ({"New."} if "N" in order else set())
    assert len(moved.files) == 2 * len(order)
    for number, letter in enumerate(order, 1):
        assert texts[letter] in moved.files[f"{number:04}.srt"].decode()
        if letter != "N":
            assert moved.files[f"{number:04}.wav"] == first.files[f"{'ABC'.index(letter) + 1:04}.wav"]
    assert not list(Path("out/.batch").glob("spare*"))


def test_audio_that_no_row_wants_is_left_and_a_renamed_row_is_moved(batch):
    first = batch(TABLE)
    batch("id,text\nother,Apples.\n", name="other.csv")
    done = batch("id,text\nz,Apples.\nb,Big bananas.\n")
    assert (done.spoken, sorted(done.files)) == ([], ["b.wav", "c.wav", "other.wav", "z.wav"])
    assert done.files["z.wav"] == first.files["a.wav"]
    assert "1 file(s) from earlier runs" in done.messages


def test_captions_can_be_added_later_and_never_go_stale(batch):
    batch(TABLE)
    added = batch(None, "--captions", "srt", "--captions", "vtt")
    assert (added.spoken, len(added.files)) == ([], 9)
    assert b"Ripe bananas." in batch(TABLE.replace("Big", "Ripe")).files["b.vtt"]


def test_ids_stay_inside_the_folder_and_apart(batch, tmp_path):
    ids = {
        "../up": "_up.wav",
        str(tmp_path / "x"): str(tmp_path / "x").replace("/", "_") + ".wav",
        "..\\w:1": "_w_1.wav",
        "..": "_.wav",
        "NUL.txt": "_NUL.txt.wav",
        "a/b": None,
        "a_b": "a_b.wav",
        "Café": "Café.wav",
        "CAFE\u0301": None,
        "café.WAV": None,
        "": "0011_.wav",
        "0011": "0011.wav",
        "manifest.csv": "manifest.csv.wav",
        "长" * 100: "长" * 66 + ".wav",
        "\ud800\0x": "__x.wav",
    }
    done = batch("\n".join(json.dumps({"id": id, "text": "Hi."}) for id in ids), name="t.jsonl")
    assert [row["file"] or None for row in done.rows] == list(ids.values())
    assert set(done.files) == set(filter(None, ids.values()))
    assert "would overwrite the file of line 8" in done.rows[8]["message"]
    assert {path.name for path in tmp_path.iterdir()} <= {"out", "t.jsonl", "data"}


def test_the_input_and_a_strangers_manifest_are_never_overwritten(batch):
    Path("out").mkdir()
    assert "would overwrite" in batch(TABLE, name="out/manifest.csv").messages
    assert "was not written by batch" in batch(TABLE).messages
    assert Path("out/manifest.csv").read_text() == TABLE
    Path("out/manifest.csv").unlink()
    done = batch(TABLE, "--captions", "srt", name="out/a.srt")
    assert (done.code, done.files["a.srt"].decode()) == (1, TABLE)


def test_the_manifest_holds_no_formula(batch):
    texts = ["=SUM(A1)", "+one", "-two", "@three", "\t\0=four", "five;=A1", 'six;"=A1', "＝seven"]
    done = batch("\n".join(json.dumps({"id": text, "text": text}) for text in texts), name="t.jsonl")
    assert done.rows[0]["text"] == "'=SUM(A1)"
    assert all(Path("out", row["file"]).is_file() for row in done.rows)
    assert not re.search(r'(^|[,;\t])"*[=+\-@＝]', Path("out/manifest.csv").read_text("utf-8-sig"), re.M)


def test_a_second_run_in_one_folder_is_refused(batch):
    first = batch(TABLE)
    with closing(folder.OutputFolder(Path("out"), "t.csv", "wav", [], print)):
        second = batch(TABLE.replace("Big", "Ripe"))
    assert (second.code, second.files, second.rows) == (1, first.files, first.rows)
    assert "Another batch is running" in second.messages


def test_newer_state_is_refused_and_damaged_state_is_rebuilt(batch):
    first, state = batch(TABLE), Path("out/.batch/state.sqlite")
    with closing(sqlite3.connect(state)) as db:
        db.execute("PRAGMA user_version = 3")
    newer = state.read_bytes()
    assert "has format 3" in batch().messages
    assert state.read_bytes() == newer
    state.write_bytes(b"rubbish" * 999)
    mended = batch()
    assert (mended.code, mended.spoken, mended.files) == (0, [], first.files) and "3 made" in mended.messages


@pytest.mark.parametrize(("fault", "code"), [(OSError(errno.ENOSPC, "full"), 1), (KeyboardInterrupt(), 130)])
def test_a_full_disk_or_ctrl_c_stops_the_job_and_loses_nothing(batch, monkeypatch, fault, code):
    encode_file, files = folder.encode_file, []

    def failing_second(file, *arguments):
        files.append(file)
        seconds = encode_file(file, *arguments)
        if len(files) == 2:
            raise fault
        return seconds

    monkeypatch.setattr(folder, "encode_file", failing_second)
    stopped = batch(TABLE)
    assert (stopped.code, list(stopped.files)) == (code, ["a.wav"])
    assert [row["status"] for row in stopped.rows] == ["done", "pending", "pending"]
    assert ("disk is full" in stopped.messages) == (code == 1)
    assert batch().spoken == EVERY_ROW[2:]


@pytest.mark.parametrize(("queue_size", "open_at_once"), [(32, 5), (2, 2), (1, 1)])
def test_later_rows_are_queued_while_one_is_read(batch, monkeypatch, queue_size, open_at_once):
    read, seen = Scheduler.read, []
    monkeypatch.setattr(
        Scheduler, "read", lambda self, *rest: seen.append(self.requests) or read(self, *rest)
    )
    table = "text\n" + "".join(f"Row {n}.\n" for n in range(12))
    assert batch(table, "--batch-size", 4, "--queue-size", queue_size).code == 0
    assert seen[0] == seen[len(seen) // 2] == max(seen) == open_at_once


def test_a_long_table_is_never_held_in_memory(tmp_path):
    def peak(count):
        (tmp_path / "t.csv").write_text("id,text\n" + "".join(f"{n},{'word' * 1000}\n" for n in range(count)))
        items = read_items(tmp_path / "t.csv", print)  # which has found the encoding, from the whole file
        tracemalloc.start()
        with closing(Plan(items)) as plan:
            write_manifest(tmp_path, plan.results())
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(500) < peak(100) + 100_000  # the extra rows hold 1.6 MB


def test_chapter_files_sort_in_order():
    items = [Item("", "a", title=title) for title in ("One: a/b?", "", "第三章 风暴", *"x" * 97)]
    with closing(Plan(items)) as plan:
        assert [entry.stem for entry in plan][:3] == ["001-One-a-b", "002", "003-第三章-风暴"]


def test_an_epub_becomes_a_file_a_chapter_with_captions_that_match(batch, cli, tmp_path):
    book = {
        "Dusk": ["He climbed 90 steps.", "It cost $5 & more."],
        "Wind": ["The boat stayed in."],
        "Dawn": ["Dr. Hale came at 6:30.", "He slept.", "The lamp was out."],
    }
    pages = {
        title: f"<h1>{title}</h1><p>{' '.join(sentences).replace('&', '&amp;')}</p>"
        for title, sentences in book.items()
    }
    write_epub(tmp_path / "b.epub", pages, [(title, title) for title in book])
    done = batch(None, "--format", "flac", "--captions", "srt", "--captions", "vtt", name="b.epub")
    assert [row["file"] for row in done.rows] == ["01-Dusk.flac", "02-Wind.flac", "03-Dawn.flac"]
    assert len(done.files) == 9
    with Synthesizer(models=cli.models, data=cli.data, threads=1) as tts:
        for row, (title, sentences) in zip(done.rows, book.items(), strict=True):
            heard, stem = decode(done.files[row["file"]], 22_050), row["file"].removesuffix(".flac")
            from_vtt = ffmpeg("-i", "-", "-f", "srt", "-", data=done.files[f"{stem}.vtt"])
            assert from_vtt == done.files[f"{stem}.srt"]
            cues = re.findall(r"00:00:(\S+) --> 00:00:(\S+)\n(.*)", from_vtt.decode())
            assert [text for _, _, text in cues] == [title, *sentences]
            spoken = [chunk for chunk in tts.say(f"{title}\n\n{' '.join(sentences)}").chunks if chunk.text]
            for (*times, _), chunk in zip(cues, spoken, strict=True):
                start, end = (round(float(time.replace(",", ".")) * 22_050) for time in times)
                assert end - start == pytest.approx(len(chunk.samples), abs=23)
                nearby = (heard[at:][: len(chunk.samples)] for at in range(max(0, start - 12), start + 13))
                assert any(
                    len(part) == len(chunk.samples) and np.allclose(part, chunk.samples, atol=1e-4)
                    for part in nearby
                )


@pytest.mark.parametrize(
    "damage",
    [
        "audio = 'rubbish'",
        "audio = NULL",
        "audio = '[1]'",
        "audio = CAST(x'ff' AS TEXT)",
        "audio = json_set(audio, '$[2]', 'long')",
        "audio = json_set(audio, '$[4][0][0]', 9e999)",
        "name = CAST(x'ff' AS TEXT)",
        "name = NULL",
    ],
)
def test_one_bad_cell_in_the_ledger_costs_one_row_once(batch, damage):
    first = batch(TABLE, "--captions", "srt")
    with closing(sqlite3.connect("out/.batch/state.sqlite")) as db, db:
        db.execute(f"UPDATE files SET {damage} WHERE name = 'b.wav'")
    mended = batch(None, "--captions", "srt")
    assert (mended.code, mended.spoken, mended.files) == (0, [], first.files)
    assert "1 record(s)" in mended.messages and "1 made" in mended.messages and "0 made" in batch().messages
