"""Hold an exported model against outputs recorded from the official PyTorch code.

    parity.py RECORDINGS [--precision fp32|int8] [--seed N] -- COMMAND...

COMMAND is run once for each recording, with two more arguments: IN.npz to read and OUT.npz to
write. The engine's README.md names the arrays. Exits 0 when every stage is within its limit.
"""

import argparse
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np

if __package__:
    from .standin import normal
else:
    from standin import normal

HOP, OVERLAP = 100, 20  # speech tokens per streamed chunk, and shared with the next
LOGIT_COLUMNS = slice(None, None, 64)  # 65 of the 4097 columns, the end token among them
# text tokens, speech tokens, prompt text tokens, prompt speech tokens
CASES = {
    "sft": (12, 63, 0, 0),
    "short": (1, 7, 0, 0),
    "instruct": (9, 41, 6, 0),
    "zero_shot": (8, 44, 5, 27),
    "cross_lingual": (7, 40, 0, 25),
    "stream": (30, 257, 0, 0),
}
# Least signal-to-error ratio, in dB.
LIMITS = {
    "fp32": dict(text=80, logits=80, mu=80, velocity=70, mel=60, stream_mel=60, f0=80, source=40, wave=70),
    "int8": dict(text=25, logits=22, mu=25, velocity=18, mel=22, stream_mel=22, f0=60, source=40, wave=25),
}  # fmt: skip


def frames(tokens: int) -> int:
    return int(tokens / 50 * 22050 / 256)


def inputs(case: str, seed: int) -> dict[str, np.ndarray]:
    """A case's inputs, less those that are an earlier stage's recorded output."""
    text, speech, prompt_text, prompt = CASES[case]
    state = np.random.RandomState([zlib.crc32(case.encode()), seed])
    prompt_tokens = state.randint(0, 4096, prompt)
    speaker = normal(f"{case}.speaker", (192,), seed)
    prompt_frames = frames(prompt) + 1 if prompt else 0
    arrays = {
        "text_tokens": state.randint(0, 51866, text),
        "speech_tokens": state.randint(0, 4096, speech),
        "prompt_text_tokens": state.randint(0, 51866, prompt_text),
        "llm_prompt_tokens": prompt_tokens[: 0 if case == "cross_lingual" else None],
        "flow_prompt_tokens": prompt_tokens,
        "prompt_mel": normal(f"{case}.prompt_mel", (80, prompt_frames), seed),
        "llm_speaker": speaker[: 0 if case == "instruct" else None],
        "flow_speaker": speaker,
    }
    if case == "stream":
        chunks = (speech - OVERLAP) // HOP + 1
        arrays["stream_noise"] = normal("stream_noise", (chunks, 80, frames(HOP + OVERLAP)), seed)
        return arrays
    arrays["flow_noise"] = normal(f"{case}.flow", (80, prompt_frames + frames(speech)), seed)
    arrays["source_noise"] = normal(f"{case}.source", (9, 256 * frames(speech)), seed)
    arrays["source_phase"] = np.append(0, state.uniform(-np.pi, np.pi, 8)).astype(np.float32)
    return arrays


def decibels(expected: np.ndarray, actual: np.ndarray) -> float:
    if expected.shape != actual.shape or not np.isfinite(actual).all():
        return float("-inf")
    error = np.square(expected.astype(np.float64) - actual).mean()
    return float(10 * np.log10(expected.var(dtype=np.float64) / max(error, 1e-30)))


def trace(command: list[str], arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        source, result = f"{folder}/in.npz", f"{folder}/out.npz"
        np.savez(source, **arrays)
        subprocess.run([*command, source, result], check=True)
        outputs = dict(np.load(result))
    if "logits" in outputs:
        outputs["logits"] = outputs["logits"][:, LOGIT_COLUMNS]
    return outputs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--precision", choices=LIMITS, default="fp32")
    parser.add_argument("--seed", type=int, default=0, help="the seed that the recordings were made with")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    passed = failed = 0
    for path in sorted(args.recordings.glob("*.npz")):
        expected = dict(np.load(path))
        given = {f"given_{key}": expected[key] for key in ("mel", "f0", "source") if key in expected}
        actual = trace(args.command, inputs(path.stem, args.seed) | given)
        for stage, values in expected.items():
            result = actual.get(stage, np.empty(0))
            if result.shape != values.shape:
                print(f"{path.stem}: {stage} has shape {result.shape}, not {values.shape}")
            score = decibels(values, result)
            limit = LIMITS[args.precision][stage]
            good = score >= limit
            passed, failed = passed + good, failed + (not good)
            print(f"{path.stem:14}{stage:11}{score:7.1f} dB  (least {limit}){'' if good else '  FAIL'}")
    print(f"{passed} stages within their limit, {failed} not")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main())
