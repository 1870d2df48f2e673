"""ffmpeg as an independent reader of the audio and captions that the project writes."""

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
    """The samples of a file's bytes, at `rate`. ffmpeg finds the format by itself, unless it is `raw` PCM."""
    source = ["-f", "s16le", "-ar", rate] if raw else []
    return np.frombuffer(ffmpeg(*source, "-i", "-", "-ar", rate, "-f", "f32le", "-", data=data), "<f4")
