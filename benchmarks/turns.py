"""This checkout against another. Both servers are up and take turns, so a noisy host weighs on both alike.

python benchmarks/turns.py OTHER_CHECKOUT OTHER_MODELS MODELS VOICE [--steps N] [--rounds N]

Install each model with its own checkout. The folder above each models folder is its data folder.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from unittest.mock import patch

from cosyvoice_lite.app.bench.rig import Rig, rig
from cosyvoice_lite.app.bench.sentences import paragraph_for, sentences_for
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.system.machine import MB, cores, processor


def start(stack: ExitStack, checkout: Path, models: Path, args: argparse.Namespace) -> Rig:
    settings = Settings(models=models.resolve(), data=models.resolve().parent, steps=args.steps)
    package = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (package / "cosyvoice_lite").symlink_to(checkout.resolve())
    with Synthesizer(settings) as synthesizer, patch.dict(os.environ, PYTHONPATH=str(package)):
        return stack.enter_context(rig(settings, synthesizer.voice(args.voice)))


def one_round(server: Rig, parts: list[str]) -> dict[str, float]:
    sentence = server.speak(text := sentences_for(server.voice)[0])
    figures = {"sentence_rtf": sentence.rtf, "first_audio_s": server.first_audio(text)}
    figures |= {f"  {stage}_rtf": each / sentence.audio_seconds for stage, each in sentence.stages.items()}
    if "paragraph" in parts:
        figures["paragraph_rtf"] = server.speak(paragraph_for(server.voice)).rtf
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("other_checkout", "other_models", "models"):
        parser.add_argument(name, type=Path)
    parser.add_argument("voice")
    parser.add_argument("--steps", type=int, default=0, help="flow steps to hold both to")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--parts", nargs="*", choices=["paragraph"], default=["paragraph"])
    args = parser.parse_args()
    taken: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with ExitStack() as stack:
        sides = [(args.other_checkout, args.other_models), (Path(__file__).parents[1], args.models)]
        servers = [start(stack, checkout, models, args) for checkout, models in sides]
        for side, server in enumerate(servers):
            taken["first_request_s"][side].append(server.speak(sentences_for(server.voice)[0]).seconds)
        for number in range(args.rounds):
            for side in (number % 2, 1 - number % 2):
                for name, value in one_round(servers[side], args.parts).items():
                    taken[name][side].append(value)
        taken["peak_mb"] = [servers[0].peak_bytes / MB], [servers[1].peak_bytes / MB]
    print(f"{' '.join(processor())}, {cores()} cores. Medians of {args.rounds} rounds.")
    print(f"{'':20}{'other':>9}{'this':>9}{'ratio':>7}")
    for name, (others, ours) in taken.items():
        figures = "".join(f"{median(each):9.3f}" if each else " " * 9 for each in (others, ours))
        ratios = [this / other for other, this in zip(others, ours, strict=False)]
        print(f"{name:20}{figures}" + (f"{median(ratios):7.2f}" if ratios else ""))
