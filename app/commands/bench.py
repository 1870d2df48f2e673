"""`bench`: speed and memory, as medians of repeated runs."""

import argparse
import json

from tqdm import trange

from ...runtime.engines.family import Ability
from ...runtime.errors import BadInput
from ...runtime.families import abilities_of, family_of
from ...runtime.request import Request
from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.system import machine
from ..bench.measure import PARTS, first_voices, medians, run_once

LEGEND = "rtf: seconds of work for a second of audio. throughput: seconds of audio a second, for all clients."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--voice", help="default: the largest model's first")
    parser.add_argument("--runs", type=int, default=3, help="each starts a new server (default: 3)")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=PARTS, help="the sentence is always timed"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")


def run(args: argparse.Namespace, settings: Settings) -> None:
    if args.runs < 1:
        raise BadInput("no_runs")
    voice = Synthesizer(settings).voice(args.voice) if args.voice else first_voices(settings)[0]
    setup: dict[str, object] = {
        "voice": voice.id,
        "precision": voice.model.precision,
        "threads": machine.threads_for(settings.threads),
        "runs": args.runs,
    }
    if Ability.QUALITY in abilities_of(voice.model):
        setup["steps"] = family_of(voice.model).options(voice.model, Request(""), settings, True).steps
    figures = medians(
        [run_once(settings, voice, args.parts) for _ in trange(args.runs, unit="run", disable=None)]
    )
    if args.json:
        print(json.dumps(setup | figures, ensure_ascii=False, indent=1))
        return
    print(", ".join(f"{name} {value}" for name, value in setup.items()))
    for name, value in figures.items():
        print(f"  {name:26}{value:10.{0 if name.endswith('mb') else 3}f}")
    print(LEGEND)
