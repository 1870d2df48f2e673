"""What one corrected name costs in a chapter of 60 sentences, as a share of the first run's processor time.

python benchmarks/correction.py MODELS VOICE [FORMAT...]
"""

import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

WHO = ["The pilot", "An old farmer", "The doctor", "A young soldier", "The teacher", "Her brother"]
WHAT = ["waited on the quay", "watched the river", "counted the boats", "walked along the bank", "lit a lamp"]
WHEN = ["before the fog had lifted from the water", "while the bells rang in the town"]


def seconds(*arguments: object) -> float:
    """Of the whole command, on every core."""
    before = sum(os.times()[2:4])
    command = Path(sys.executable).with_name("cosyvoice-lite")
    subprocess.run([command, *map(str, arguments)], check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


models, voice, *formats = sys.argv[1:]
sentences = ["{} {} {}.".format(*parts) for parts in itertools.product(WHO, WHAT, WHEN)]
for format in formats or ["wav", "mp3", "m4b"]:
    with tempfile.TemporaryDirectory() as scratch:
        book, costs = Path(scratch, "book.txt"), []
        for name in ("Siobhan", "Shivawn"):
            sentences[30] = f"Then {name} came down the steps with the tickets in her hand."
            book.write_text("Chapter 1\n\n" + " ".join(sentences), "utf-8")
            folders = ("--models", models, "--data", Path(scratch, "data"), "-o", Path(scratch, "out"))
            costs.append(
                seconds("batch", book, "--as", "book", "--voice", voice, "--format", format, *folders)
            )
        print(f"{format}: {costs[0]:.1f} s, then {costs[1]:.2f} s: {costs[1] / costs[0]:.3f}")
