"""What the listening tests share, besides the fixtures of their conftest.py."""

import io

import numpy as np
import soundfile

from cosyvoice_lite.app.cli import main
from support.kokoro import DOWNLOADS

DATA = DOWNLOADS / "check"  # keeps each exported Whisper for later runs
BASE = "openai/whisper-base"


def check(capsys, models, *flags):
    """The `check` command's exit code, and the cells of each row."""
    code = main(["check", "--models", str(models), "--data", str(DATA), *flags])
    printed = capsys.readouterr()
    print(printed.err, printed.out)
    return code, [line.split() for line in printed.out.splitlines()[1:]]


def from_file(data):
    return soundfile.read(io.BytesIO(data), dtype="float32")


def from_pcm(data, rate):
    return np.frombuffer(data, "<i2").astype(np.float32) / 32768, rate
