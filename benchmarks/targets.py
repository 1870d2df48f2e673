"""`bench` at both qualities, as multiples of the yardstick F of floor.py, taken in the same run.

python benchmarks/targets.py --models DIR [more flags of bench]
"""

import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
TIMES = ("sentence_rtf", "paragraph_rtf", "first_audio_s")


def output_of(*command: object) -> dict[str, float]:
    return json.loads(subprocess.check_output([sys.executable, *map(str, command)]))


if __name__ == "__main__":
    floor = min(output_of(HERE / "floor.py")["F"] for _ in range(3))  # other load only inflates it
    print(f"F = {floor}")
    for quality in ("best", "fast"):
        figures = output_of(HERE.parent / "app.py", "bench", "--json", "--quality", quality, *sys.argv[1:])
        print(quality)
        for name, value in figures.items():
            print(f"  {name:26}{value}" + (f"  ({value / floor:.2f} F)" if name in TIMES else ""), flush=True)
