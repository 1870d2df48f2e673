import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from cosyvoice_lite.runtime import Synthesizer
from support.ffmpeg import decode


def pipe_in(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_say_writes_what_the_library_speaks(cli):
    done = cli("say", "It costs $5. Bye.", "-o", "new/a.flac", "--speed", 2, "--seed", 7, "--captions", "vtt")
    with Synthesizer(models=cli.models, threads=1) as tts:
        speech = tts.say("It costs $5. Bye.", speed=2, seed=7)
    assert done.code == 0 and speech.voice in done.messages
    np.testing.assert_allclose(soundfile.read("new/a.flac")[0], speech.samples, atol=1e-4)
    assert "\nIt costs $5.\n" in Path("new/a.vtt").read_text()


def test_format_and_rate_can_be_chosen_and_warnings_are_shown(cli):
    done = cli("say", "Hi.", "-o", "a", "--format", "MP3", "--sample-rate", 16000, "--voice", "male_ko")
    about = soundfile.info("a")
    assert (about.format, about.samplerate) == ("MP3", 16000)
    assert "warning: No installed male_ko voice" in done.messages


@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "cp1252"])
def test_standard_input_may_be_long_and_in_any_encoding(cli, monkeypatch, codec):
    pipe_in(monkeypatch, "It’s a café.\r\n".encode(codec))
    done = cli("say", "-", "-o", "a.wav", "--max-text", 5)
    assert (done.code, done.spoken) == (0, ["It’s a café."])


def test_audio_can_be_piped(cli):
    cli("say", "Hello.", "-o", "a.wav")
    command = [sys.executable, Path(__file__).parents[3] / "app.py", "say", "-", "-o", "-", *cli.flags]
    piped = subprocess.run(command, input=b"Hello.", capture_output=True, check=True, timeout=300).stdout
    np.testing.assert_allclose(decode(piped, 22_050), soundfile.read("a.wav")[0])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["Hi.", "-o", "a.txt"], "gives no audio format"),
        ([" ", "-o", "a.wav"], "nothing to say"),
        (["Hi.", "-o", "a.wav", "--speed", "nan"], "speed must be"),
        (["Hi.", "-o", "a.wav", "--instruct", "calm"], "cannot follow"),
        (["Hi.", "-o", "a.opus", "--sample-rate", "22050"], "for opus"),
        (["Hi.", "-o", "-", "--captions", "srt"], "Name an audio file"),
        (["Hi.", "--captions", "srt"], "Name an audio file"),
        (["Hi.", "--format", "mp3"], "Name one with -o"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, words, message):
    done = cli("say", *words)
    assert (done.code, list(Path().glob("a.*"))) == (2, [])
    assert message in done.messages


def test_subtitles_on_standard_input_are_not_read_out(cli, monkeypatch):
    pipe_in(monkeypatch, b"1\n00:00:01,000 --> 00:00:03,000\nHello.\n")
    assert "give their file to batch" in cli("say", "-", "-o", "a.wav").messages


def test_a_guessed_encoding_is_shown(cli, monkeypatch, caplog):
    pipe_in(monkeypatch, "It’s a café.".encode("cp1252"))
    cli("say", "-", "-o", "a.wav")
    assert "It’s a café." in caplog.text and "--encoding" in caplog.text


@pytest.mark.parametrize(("codec", "flags"), [("utf-8", []), ("gbk", ["--encoding", "gbk"]), ("gbk", [])])
def test_a_stream_is_in_the_locales_encoding_or_the_named_one(cli, codec, flags):
    cli("say", "“It’s late.”", "-o", "a.pcm")
    command = [sys.executable, Path(__file__).parents[3] / "app.py", "say", "-", "-o", "-", "--format", "pcm"]
    done = subprocess.run(
        [*command, *cli.flags, *flags],
        input="“It’s late.”".encode(codec),
        capture_output=True,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
    )
    if codec == "utf-8" or flags:
        assert done.stdout == Path("a.pcm").read_bytes()
    else:
        assert done.returncode == 2 and b"Line 1 of standard input is not valid utf-8" in done.stderr


def test_each_line_is_spoken_before_standard_input_ends(cli):
    command = [sys.executable, Path(__file__).parents[3] / "app.py", "say", "-", "-o", "-", "--format", "pcm"]
    with subprocess.Popen([*command, *cli.flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line in ("The café is open", "Come in."):
            cli("say", line, "-o", "a.pcm")
            expected = Path("a.pcm").read_bytes()
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            assert process.stdout.read(len(expected)) == expected
        assert process.communicate()[0] == b"" and process.returncode == 0


@pytest.fixture
def players(tmp_path, monkeypatch):
    """The only folder on the path, so that no test makes a sound."""
    (tmp_path / "bin").mkdir()
    ffplay = shutil.which("ffplay")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin", ffplay


def test_with_no_output_a_real_player_plays_it(cli, players, monkeypatch):
    folder, ffplay = players
    if not ffplay:
        pytest.skip("needs ffplay")
    (folder / "ffplay").symlink_to(ffplay)
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", "speaker.raw")
    assert cli("say", "Dinner is ready.").code == cli("say", "Dinner is ready.", "-o", "a.pcm").code == 0
    assert Path("a.pcm").read_bytes()[:-4096] in Path("speaker.raw").read_bytes()


def test_a_missing_or_failing_player_is_named(cli, players):
    missing = cli("say", "Hi.")
    assert (missing.code, missing.spoken) == (2, []) and "apt install alsa-utils" in missing.messages
    (players[0] / "aplay").write_text("#!/bin/sh\nexit 1\n")
    (players[0] / "aplay").chmod(0o755)
    failed = cli("say", "Hello there. " * 5)
    assert failed.code == 1 and "aplay could not play" in failed.messages
