"""Each stage against recordings of the official code."""

import json
from functools import partial

import numpy as np
import pytest

from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.runtime.engines.cosyvoice3 import tokenizer
from cosyvoice_lite.runtime.engines.cosyvoice3.engine import CosyVoice3
from cosyvoice_lite.runtime.engines.cosyvoice3.trace import trace_model
from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.settings import Settings
from support import cosyvoice3_parity as parity
from support.cosyvoice3_standin import DATA, write_checkpoint

TOKENS = [json.loads(line) for line in (DATA / "tokens.jsonl").read_text("utf-8").splitlines()]


def shortfalls(model, recording, precision):
    return parity.shortfalls(
        partial(trace_model, model, Settings()), parity.RECORDINGS / recording, precision
    )


@pytest.mark.parametrize("precision", parity.LIMITS)
@pytest.mark.parametrize("case", ["zero_shot", "instruct", "short", "stream"])
def test_tiny_stand_in(models3, case, precision):
    assert shortfalls(models3[precision], f"tiny/{case}.npz", precision) == {}


def test_int8_is_not_mistaken_for_float32(models3):
    assert {"logits", "velocity"} <= shortfalls(models3["int8"], "tiny/short.npz", "fp32").keys()


@pytest.mark.full_size
@pytest.mark.timeout(3600)
def test_full_stand_in(tmp_path):
    write_checkpoint("full", tmp_path / "checkpoint")
    model = export_model(tmp_path / "checkpoint", tmp_path / "model")
    assert shortfalls(model, "full/clone.npz", "int8") == {}
    assert model.size < 850_000_000


def test_a_trace_says_what_its_input_lacks(models3):
    given = parity.inputs("short", 0) | {"flow_noise": np.empty(0)}
    with pytest.raises(BadInput, match="lacks flow_noise"):
        trace_model(models3["int8"], Settings(), given)


@pytest.mark.slow
def test_the_flow_starts_from_the_noise_that_torch_draws(models3):
    import torch

    expected = torch.randn(80, 15000, generator=torch.Generator().manual_seed(0))[:, :300].T
    np.testing.assert_allclose(CosyVoice3(models3["int8"], Settings()).flow.noise(300), expected, atol=1e-4)


@pytest.mark.parametrize("case", TOKENS, ids=range(len(TOKENS)))
def test_text_tokens_are_the_official_ones(tiny_cosyvoice3, case):
    assert tokenizer.encode(tiny_cosyvoice3, case["text"], control=True) == case["ids"]
