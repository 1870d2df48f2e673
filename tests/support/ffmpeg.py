"""ffmpeg as an independent reader of the audio and captions that the project writes."""

import json
import shutil
import subprocess

import numpy as np
import pytest


def ffmpeg(*arguments, data=b""):
    """Standard output. Any complaint about the input fails the test."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    command = ["ffmpeg", "-v", "error", *map(str, arguments)]
    done = subprocess.run(command, input=data, capture_output=True, check=False, timeout=300)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def decode(data, rate, raw=False):
    """The samples of a file's bytes, at `rate`. `raw` is True for bare PCM, or names a headerless format."""
    source = ["-f", "s16le" if raw is True else raw, "-ar", rate] if raw else []
    return np.frombuffer(ffmpeg(*source, "-i", "-", "-ar", rate, "-f", "f32le", "-", data=data), "<f4")


def ffprobe(path):
    """A file's format, streams and chapters."""
    command = [
        "ffprobe",
        "-v",
        "error",
        "-of",
        "json",
        "-show_format",
        "-show_streams",
        "-show_chapters",
        path,
    ]
    done = subprocess.run(command, capture_output=True, check=False, timeout=300)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)
