"""The inputs behind the recordings of the official CosyVoice 3 code, and the limits of parity."""

import zlib
from pathlib import Path

import numpy as np

from .cosyvoice3_standin import DATA, SPEECH_TOKENS, VOCABULARY
from .parity import decibels
from .standin import normal

RECORDINGS = DATA / "recordings"
END_OF_PROMPT = 151646
PAUSE = [1, 28, 28, 2323, 55, 2, 494, 29]  # silent tokens: the flow must get only the first five
LOGIT_COLUMNS = slice(None, None, 193)  # 36 of the 6761 columns, the end token among them
# text tokens, speech tokens, instruction tokens, transcript tokens, prompt speech tokens
CASES = {
    "zero_shot": (8, 37, 6, 5, 27),
    "instruct": (9, 36, 11, 0, 22),
    "short": (1, 2, 6, 0, 0),
    "stream": (20, 108, 6, 7, 31),
    "clone": (5, 19, 6, 4, 12),
}
# Least signal-to-error ratio, in dB.
LIMITS = {
    "fp32": dict(logits=80, mu=80, velocity=90, mel=60, stream_mel=60, f0=80, source=40, wave=70),
    "int8": dict(logits=18, mu=30, velocity=20, mel=27, stream_mel=27, f0=60, source=40, wave=25),
}  # fmt: skip


def uniform(start: int, count: int) -> np.ndarray:
    """PyTorch's uniform draws after manual_seed(0), from draw number `start` on."""
    bits = np.random.RandomState(0).randint(0, 2**32, start + count, dtype=np.uint32)[start:]
    return (bits & 0xFFFFFF).astype(np.float32) / 2**24


def flow_noise(frames: int) -> np.ndarray:
    """The start of the flow's fixed noise, (80, frames)."""
    u, v = uniform(0, 80 * 15000).astype(np.float64).reshape(-1, 2, 8).transpose(1, 0, 2)
    pairs = np.sqrt(-2 * np.log(1 - u)) * [np.cos(2 * np.pi * v), np.sin(2 * np.pi * v)]
    return pairs.transpose(1, 0, 2).reshape(80, 15000)[:, :frames].astype(np.float32)


def source_noise(samples: int) -> np.ndarray:
    """The start of the vocoder's fixed noise, (9, samples)."""
    return uniform(5052970, 9 * samples).reshape(samples, 9).T.copy()


def inputs(case: str, seed: int) -> dict[str, np.ndarray]:
    """A case's inputs, less those that are an earlier stage's recorded output."""
    text, speech, instruction, transcript, prompt = CASES[case]
    state = np.random.RandomState([zlib.crc32(case.encode()), seed])
    prompt_text = state.randint(0, VOCABULARY, instruction + 1 + transcript)
    prompt_text[instruction] = END_OF_PROMPT
    prompt_tokens = state.randint(0, SPEECH_TOKENS, prompt)
    arrays = {
        "text_tokens": state.randint(0, VOCABULARY, text),
        "speech_tokens": state.randint(0, SPEECH_TOKENS, speech),
        "prompt_text_tokens": prompt_text,
        "llm_prompt_tokens": prompt_tokens[: None if transcript else 0],
    }
    if case == "instruct":
        arrays["speech_tokens"][20 : 20 + len(PAUSE)] = PAUSE
    if case == "stream":
        arrays["stream"] = np.array(True)
    return arrays | {
        "flow_prompt_tokens": prompt_tokens,
        "prompt_mel": normal(f"{case}.prompt_mel", (80, 2 * prompt), seed),
        "flow_speaker": normal(f"{case}.speaker", (192,), seed),
        "flow_noise": flow_noise(2 * (prompt + speech)),
        "source_noise": source_noise(960 * speech),
    }


def scores(trace, recording: Path) -> dict[str, float]:
    """Decibels by stage. `trace` takes the inputs by name and returns the outputs."""
    expected = dict(np.load(recording))
    given = {
        f"given_{key.removeprefix('stream_')}": expected[key]
        for key in ("mel", "stream_mel", "f0", "source")
        if key in expected
    }
    if "masked_mel" in expected:  # the official code leaves a stream's last chunk unmasked; a cache cannot
        expected["stream_mel"] = expected.pop("masked_mel")
    actual = trace(inputs(recording.stem, 0) | given)
    actual["logits"] = actual["logits"][:, LOGIT_COLUMNS]
    return {stage: decibels(values, actual[stage]) for stage, values in expected.items()}


def shortfalls(trace, recording: Path, precision: str) -> dict[str, float]:
    return {
        stage: score for stage, score in scores(trace, recording).items() if score < LIMITS[precision][stage]
    }
