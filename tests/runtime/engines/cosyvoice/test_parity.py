"""Each stage against recordings of the official code."""

import json
import subprocess
import sys

import numpy as np
import pytest

from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.runtime.engines.cosyvoice.engine import CosyVoice
from cosyvoice_lite.runtime.engines.cosyvoice.tokenizer import encode
from cosyvoice_lite.runtime.engines.cosyvoice.trace import trace
from cosyvoice_lite.runtime.settings import Settings
from support import parity, standin

RECORDINGS = standin.DATA / "recordings"
TOKENS = [json.loads(line) for line in (standin.DATA / "tokens.jsonl").read_text("utf-8").splitlines()]


def shortfalls(engine, recording, precision):
    expected = dict(np.load(recording))
    given = {f"given_{key}": expected[key] for key in ("mel", "f0", "source") if key in expected}
    actual = trace(engine, parity.inputs(recording.stem, 0) | given)
    actual["logits"] = actual["logits"][:, parity.LOGIT_COLUMNS]
    scores = {stage: parity.decibels(values, actual[stage]) for stage, values in expected.items()}
    return {stage: score for stage, score in scores.items() if score < parity.LIMITS[precision][stage]}


@pytest.mark.parametrize("precision", parity.LIMITS)
@pytest.mark.parametrize("case", parity.CASES)
def test_tiny_stand_in(engines, case, precision):
    assert shortfalls(engines[precision], RECORDINGS / "tiny" / f"{case}.npz", precision) == {}


def test_int8_is_not_mistaken_for_float32(engines):
    assert "logits" in shortfalls(engines["int8"], RECORDINGS / "tiny" / "short.npz", "fp32")


def test_the_trace_command(tiny_cosyvoice, tmp_path):
    (tmp_path / "short.npz").write_bytes((RECORDINGS / "tiny" / "short.npz").read_bytes())
    command = [sys.executable, standin.DATA.parents[1] / "app.py", "trace", tiny_cosyvoice]
    subprocess.run(
        [sys.executable, parity.__file__, tmp_path, "--precision", "int8", "--", *command], check=True
    )


@pytest.mark.slow
def test_full_stand_in(tmp_path):
    standin.write_checkpoint("full", tmp_path / "checkpoint")
    for precision in parity.LIMITS:
        model = export_model(tmp_path / "checkpoint", tmp_path / "model", precision=precision)
        engine = CosyVoice(model, Settings())
        for case in ("sft", "zero_shot"):
            assert shortfalls(engine, RECORDINGS / "full" / f"{case}.npz", precision) == {}
    assert model.precision == "int8"
    assert model.size < 480_000_000


@pytest.mark.parametrize("case", TOKENS, ids=range(len(TOKENS)))
def test_text_tokens_are_whispers(case):
    assert encode(case["text"]) == case["ids"]
