"""Holding a Qwen3-TTS stand-in to outputs recorded from the official code (022e286, in float32).

The engine's README.md names the arrays.
"""

import zlib

import numpy as np

from support import parity
from support.qwen3_standin import DATA, normal

RECORDINGS = DATA / "recordings"
END = 2150
SHORT, CHINESE = "Hello, how are you?", "你好，今天天气很好。"
MIXED = "The iPhone's  cafe\u0301 in 2026...\n\nIt was 很好!"
CASES = {
    "custom": {
        "preset": dict(frames=9, text=SHORT, speaker="ryan", language="english"),
        "dialect": dict(frames=4, text=CHINESE, speaker="eric"),
        "instruction": dict(
            frames=6, text=MIXED, speaker="dylan", language="chinese", instruction="Speak slowly."
        ),
        "preset_streaming": dict(
            frames=14, text=SHORT, speaker="dylan", language="english", streaming_text=True
        ),
        "short": dict(frames=1, text="A", speaker="serena", streaming_text=True),
        "draw": dict(frames=7),
        "long": dict(frames=170, chunks=[1, 2, 5, 12, 1, 80, 3, 66]),
    },
    "design": {
        "design": dict(frames=8, text=MIXED, instruction="A warm, low voice"),
        "design_streaming": dict(
            frames=9, text=CHINESE, language="chinese", instruction="很好的语气。", streaming_text=True
        ),
    },
    "base": {
        "vector": dict(frames=10, text=SHORT, samples=25000, streaming_text=True),
        "vector_whole": dict(frames=4, text=CHINESE, language="chinese", samples=9600),
        "context": dict(
            frames=6,
            text=SHORT,
            language="english",
            reference_text="This is a test.",
            samples=32333,
            streaming_text=True,
        ),
        "context_trailing": dict(
            frames=18, text=MIXED, reference_text="The lazy dog", samples=15361, streaming_text=True
        ),
        "context_whole": dict(
            frames=5, text=CHINESE, language="japanese", reference_text="Hello world.", samples=13001
        ),
    },
}
# fmt: off
# Least signal-to-error ratio, in dB. For whole numbers the error is the share that differ.
LIMITS = {
    "fp32": dict(tokens=100, prompt=80, logits=80, code_logits=80, wave=80, odds=80, code_odds=80,
                 mel=70, speaker_vector=80, latent=80, reference_codes=8),
    "int8": dict(tokens=100, prompt=30, logits=20, code_logits=18, wave=18, odds=80, code_odds=80,
                 mel=70, speaker_vector=30, latent=40, reference_codes=3),
}
# fmt: on
# The recordings keep every nth value of the last axis. The end token is among the logits kept.
STRIDES = dict(logits=43, code_logits=89, wave=7, mel=3)


def clip(name: str, samples: int) -> np.ndarray:
    """A gliding buzz over noise, in bursts, with a stretch of silence."""
    t = np.arange(samples) / 24000
    phase = 2 * np.pi * 150 * t + 40 * np.sin(7 * t)
    buzz = sum(np.sin(n * phase) / n for n in range(1, 9))
    wave = (0.2 * buzz + 0.05 * normal(name, (samples,))) * (0.65 + 0.35 * np.sin(23 * t))
    wave[3000:4600] = 0
    return wave.astype(np.float32)


def inputs(case: str) -> dict[str, np.ndarray]:
    """A case's inputs, less those that are an earlier stage's recorded output."""
    (spec,) = (dict(cases[case]) for cases in CASES.values() if case in cases)
    frames, samples = spec.pop("frames"), spec.pop("samples", 0)
    codes = np.random.RandomState([zlib.crc32(case.encode()), 0]).randint(0, 2048, (frames, 16))
    if case == "long":
        return {"codes": codes, "chunks": np.array(spec["chunks"])}
    if case == "draw":  # whatever is barred or penalised would otherwise be likely, at either sign
        codes[3] = codes[1]
        logits = normal("draw", (frames + 1, 3072))
        logits[:, [*codes[:, 0], 2047, 2048, END - 1, END, 3071]] = 4
        logits[1::2] -= 12
        code_logits = normal("draw_codes", (frames, 15, 2048))
        for row, drawn in zip(code_logits, codes, strict=True):
            row[:, drawn] = 4
        return {"codes": codes, "draw_logits": logits, "draw_code_logits": code_logits}
    plain = dict(language="auto", speaker="", instruction="", reference_text="", streaming_text=False)
    arrays = {key: np.array(value) for key, value in (plain | spec).items()}
    return arrays | {"codes": codes, "reference_audio": clip(f"{case}.clip", samples)}


def decibels(expected, actual):
    if expected.dtype.kind == "i" and expected.shape == actual.shape:
        return float(-10 * np.log10(max((expected != actual).mean(), 1e-30)))
    return parity.decibels(expected, actual)


def scores(trace, recording):
    """Each recorded stage's decibels. `trace` turns input arrays into output arrays."""
    expected = dict(np.load(recording))
    given = {
        f"given_{key}": expected[key] for key in ("speaker_vector", "reference_codes") if key in expected
    }
    actual = trace(inputs(recording.stem) | given)
    return {
        stage: decibels(values, actual[stage][..., :: STRIDES.get(stage, 1)])
        for stage, values in expected.items()
    }


def shortfalls(trace, recording, precision):
    return {
        stage: score for stage, score in scores(trace, recording).items() if score < LIMITS[precision][stage]
    }
