"""A table through `batch`, killed twice and resumed, beside the piper-tts library in a plain loop.

python benchmarks/batch.py MODELS_DIR [ROWS]
"""

import csv
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path

from peers import PIPER, load_piper

from cosyvoice_lite.app.bench.sentences import SENTENCES

KILLED_AT = (0.3, 0.65)  # of the rows
WAV_HEADER = 44
LINES = list(SENTENCES["en"])

Rows = list[tuple[int, str]]


def make_rows(count: int) -> Rows:
    """No two are alike, or `batch` would copy the audio. Every fourth is a long one."""
    return [
        (row, f"Ticket {row}." if row % 4 else f"For ticket {row}, note: {LINES[row // 4 % len(LINES)]}")
        for row in range(count)
    ]


def library_loop(voice, rows: Rows, folder: Path) -> None:
    for row, text in rows:
        with wave.open(str(folder / f"{row}.wav"), "wb") as file:
            voice.synthesize_wav(text, file)


def stamps(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("*.wav")}


def interrupted_batch(rows: Rows, models: str, out: Path) -> None:
    """Three processes, each of which starts Python, reads the table and loads the voice."""
    table = out.with_name("rows.csv")
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *rows])
    command = [Path(sys.executable).with_name("cosyvoice-lite"), "batch", table, "-o", out]
    command += ["--voice", PIPER, "--models", models, "--data", out.parent]
    finished: dict[str, int] = {}
    for share in KILLED_AT:
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as job:
            while not (out / f"{int(share * len(rows))}.wav").exists():
                assert job.poll() is None, "the job ended before it could be killed"
                time.sleep(0.1)
            job.kill()
        finished = stamps(out) | finished
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    assert finished.items() <= stamps(out).items(), "a finished file was made again"


def audio_seconds(folder: Path, rows: Rows) -> float:
    """Of the rows' files, which must all be there and whole."""
    assert set(stamps(folder)) == {f"{row}.wav" for row, _ in rows}
    seconds = 0.0
    for path in folder.glob("*.wav"):
        with wave.open(str(path)) as file:
            assert 0 < 2 * file.getnframes() == path.stat().st_size - WAV_HEADER, f"{path.name} is not whole"
            seconds += file.getnframes() / file.getframerate()
    return seconds


def race(models: str, count: int) -> None:
    """The library does half of its rows before our run and half after, so that drift counts against both."""
    rows = make_rows(count)
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = Path(scratch), Path(scratch, "out")
        started = time.perf_counter()
        voice = load_piper()
        library_loop(voice, rows[: count // 2], theirs)
        paused = time.perf_counter()
        interrupted_batch(rows, models, ours)
        our_time = time.perf_counter() - paused
        library_loop(voice, rows[count // 2 :], theirs)
        their_time = time.perf_counter() - started - our_time
        for name, seconds, folder in (("library", their_time, theirs), ("ours", our_time, ours)):
            print(f"{name:8} {seconds:.1f} s for {count} files, {audio_seconds(folder, rows):.0f} s of audio")
    print(f"ratio {our_time / their_time:.2f}")


if __name__ == "__main__":
    race(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1000)
