"""An audiobook, a voice-over and a phone prompt in a real voice, read by ffmpeg and heard by Whisper."""

import re
import subprocess
import sys
import time
from pathlib import Path

import jiwer
import numpy as np
import pytest

from cosyvoice_lite.app.cli import main
from support.books import write_epub
from support.ffmpeg import ffmpeg, ffprobe

pytestmark = pytest.mark.listening
ROOT = Path(__file__).parents[2]
RATE = 16_000
CHAPTERS = {
    "The Storm": "The keeper climbed the stairs before dark.",
    "The Night": "All the boats stayed in the harbor.",
    "The Morning": "The wind had dropped, and the old man slept.",
}


@pytest.fixture
def flags(real_piper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("models").mkdir()
    Path("models", real_piper.name).symlink_to(real_piper)
    return ["--models", "models", "--data", "data", "--offline"]


def samples(path, *reading):
    return np.frombuffer(ffmpeg(*reading, "-i", path, "-vn", "-ar", RATE, "-f", "f32le", "-"), "<f4")


def errors(whisper, audio, text):
    def plain(words):
        return " ".join(re.findall(r"\w+", words.lower()))

    return jiwer.wer(plain(text), plain(whisper.transcribe(audio, RATE, "en")))


def test_a_killed_audiobook_resumes_and_each_mark_leads_to_its_chapter(flags, whisper, capsys):
    ffmpeg("-f", "lavfi", "-i", "testsrc=size=60x80", "-frames:v", 1, "cover.jpg")
    pages = {
        f"{n}.xhtml": f"<h1>{title}</h1><p>{text}</p>" for n, (title, text) in enumerate(CHAPTERS.items())
    }
    write_epub(Path("novel.epub"), pages, list(zip(pages, CHAPTERS, strict=True)))
    command = ["batch", "novel.epub", "-o", "novel", "--format", "m4b", "--cover", "cover.jpg", *flags]
    with subprocess.Popen([sys.executable, ROOT / "app.py", *command, "--threads", "1"]) as job:
        while job.poll() is None and not list(Path("novel").rglob("01-*.aac")):
            time.sleep(0.005)
        job.kill()
    finished = len(list(Path("novel").rglob("*.aac")))
    assert job.returncode == -9 and finished and not Path("novel/novel.m4b").exists()
    assert main(command) == 0 and f"{3 - finished} made, {finished} already done" in capsys.readouterr().err
    about, audio = ffprobe("novel/novel.m4b"), samples("novel/novel.m4b")
    assert about["format"]["tags"]["title"] == "novel"
    assert any(stream["disposition"]["attached_pic"] for stream in about["streams"])
    for mark, (title, text) in zip(about["chapters"], CHAPTERS.items(), strict=True):
        start, end = (round(float(mark[edge]) * RATE) for edge in ("start_time", "end_time"))
        assert mark["tags"]["title"] == title
        assert errors(whisper, audio[start:end], f"{title} {text}") <= 0.2


def test_a_voice_over_keeps_to_its_times_and_is_understood_when_hurried(flags, whisper, capsys):
    hurried = "The next boat will not come until the morning."
    cues = (
        ROOT / "tests/data/subtitles.srt"
    ).read_text() + f"\n3\n00:00:07,250 --> 00:00:09,350\n{hurried}\n"
    Path("film.srt").write_text(cues)
    assert main(["batch", "film.srt", "-o", "out", "--format", "mp3", *flags]) == 0
    assert "does not fit" not in capsys.readouterr().err
    audio = samples("out/film.mp3")
    heard = np.flatnonzero(np.abs(audio) > 0.005) / RATE
    assert heard[np.diff(heard, prepend=-1) > 0.7] == pytest.approx([1, 4, 7.25], abs=0.05)
    assert heard[-1] == pytest.approx(9.35, abs=0.05)
    assert errors(whisper, audio, f"The ferry has left. Nobody waved. {hurried}") <= 0.2


@pytest.mark.parametrize(("format", "raw"), [("ulaw", "mulaw"), ("alaw", "alaw")])
def test_a_phone_prompt_is_understood(flags, whisper, format, raw):
    text = "Thank you for calling. Please leave a message after the tone."
    Path("t.csv").write_text(f"id,text\nen/welcome,{text}\n")
    assert main(["batch", "t.csv", "-o", "out", "--format", format, "--subfolders", *flags]) == 0
    assert errors(whisper, samples(f"out/en/welcome.{format}", "-f", raw, "-ar", 8000), text) <= 0.1
