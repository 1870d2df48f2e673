"""Each stage against recordings of the official code."""

from functools import partial

import numpy as np
import pytest

from cosyvoice_lite.app.cli import main
from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.runtime.engines.qwen3 import FAMILY
from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.models import read_model
from cosyvoice_lite.runtime.settings import Settings
from support import qwen3_parity as parity
from support import qwen3_standin as standin


def tracer(folder):
    return partial(FAMILY.trace, read_model(folder), Settings())


@pytest.mark.parametrize("precision", ["int8", pytest.param("fp32", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("kind", "case"), [(kind, case) for kind in parity.CASES for case in parity.CASES[kind]]
)
def test_tiny_stand_in(qwen3_models, kind, case, precision):
    recording = parity.RECORDINGS / "tiny" / kind / f"{case}.npz"
    assert parity.shortfalls(tracer(qwen3_models(kind, precision)), recording, precision) == {}


def test_int8_is_not_mistaken_for_float32(tiny_qwen3):
    short = parity.shortfalls(tracer(tiny_qwen3), parity.RECORDINGS / "tiny/custom/short.npz", "fp32")
    assert short.keys() == {"prompt", "logits", "code_logits", "wave"}


def test_the_trace_command(tiny_qwen3, tmp_path):
    def command(arrays):
        np.savez(tmp_path / "in.npz", **arrays)
        assert not main(["trace", str(tiny_qwen3), str(tmp_path / "in.npz"), str(tmp_path / "out.npz")])
        return dict(np.load(tmp_path / "out.npz"))

    assert parity.shortfalls(command, parity.RECORDINGS / "tiny/custom/short.npz", "int8") == {}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"text": np.array("")}, "needs codes, and one of text"),
        ({"codes": np.full((2, 16), 2048)}, "16 numbers below 2048"),
        ({"speaker": np.array("nobody")}, "no speaker 'nobody'"),
        ({"reference_audio": np.ones(9000)}, "Only a Base model"),
    ],
)
def test_a_trace_of_bad_input_names_the_cause(tiny_qwen3, change, cause):
    with pytest.raises(BadInput, match=cause):
        tracer(tiny_qwen3)(parity.inputs("short") | change)


@pytest.mark.full_size
@pytest.mark.timeout(3600)
@pytest.mark.parametrize(("kind", "case"), [("custom", "preset"), ("base", "context")])
def test_full_stand_in(tmp_path, kind, case):
    standin.write_checkpoint("full", tmp_path / "checkpoint", kind)
    model = export_model(tmp_path / "checkpoint", tmp_path / "model")
    assert (
        parity.shortfalls(tracer(model.folder), parity.RECORDINGS / "full" / kind / f"{case}.npz", "int8")
        == {}
    )
    assert model.size < 1_150_000_000
