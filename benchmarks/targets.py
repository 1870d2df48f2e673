"""`bench` in multiples of a family's yardstick F, taken in the same run.

python benchmarks/targets.py FAMILY [--steps N ...] --models DIR [more flags of bench]
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
FLOORS = {"cosyvoice": "floor.py", "cosyvoice3": "floor_cosyvoice3.py", "qwen3": "floor_qwen3.py"}
TIMES = ("sentence_rtf", "paragraph_rtf", "first_audio_s", "first_audio_new_voice_s")


def output_of(*command: object) -> dict[str, float]:
    return json.loads(subprocess.check_output([sys.executable, *map(str, command)]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FLOORS)
    parser.add_argument("--steps", type=int, nargs="+", default=[0], help="flow steps to hold it to, in turn")
    args, flags = parser.parse_known_args()
    floor = min(output_of(HERE / FLOORS[args.family])["F"] for _ in range(3))  # other load only inflates it
    print(f"F = {floor}")
    for steps in args.steps:
        print()
        for name, value in output_of(
            HERE.parent / "app.py", "bench", "--json", "--steps", steps, *flags
        ).items():
            print(f"  {name:26}{value}" + (f"  ({value / floor:.2f} F)" if name in TIMES else ""), flush=True)
