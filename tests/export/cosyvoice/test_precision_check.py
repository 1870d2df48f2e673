"""Export on a stand-in with outlier channels, as trained transformers have."""

import json
import shutil

import numpy as np
import pytest

from cosyvoice_lite.export.cosyvoice.checkpoint import Checkpoint
from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.runtime.engines.cosyvoice.engine import CosyVoice
from cosyvoice_lite.runtime.engines.cosyvoice.flow import Flow
from cosyvoice_lite.runtime.engines.cosyvoice.trace import trace
from cosyvoice_lite.runtime.settings import Settings
from support import parity, standin


def checks(folder):
    return {
        check["stage"]: check
        for check in json.loads((folder / "manifest.json").read_bytes())["precision_check"]
    }


def with_outliers(weights, makers, readers, factor):
    """One channel grows and its readers shrink to match, so float32 still agrees with the recordings."""
    weights = dict(weights)
    for name in [name for name in weights if name.endswith(f"{makers}.weight")]:
        layer = name.removesuffix(f"{makers}.weight")
        weights[name][3] *= factor
        weights[f"{layer}{makers}.bias"][3] *= factor
        for reader in readers:
            weights[f"{layer}{reader}.weight"][:, 3] /= factor
    return weights


def test_a_plain_checkpoint_stays_in_int8(tiny_checkpoint, tmp_path, no_fitting):
    recorded = checks(export_model(tiny_checkpoint, tmp_path / "model").folder).values()
    assert [check["precision"] for check in recorded] == ["int8", "int8-rotated", "int8", "int8", "fp16"]
    assert all(check["decibels"] >= check["least"] for check in recorded)


@pytest.mark.parametrize("factor", [200, 3000])
def test_stages_with_outliers_move_to_a_safer_precision(tiny_checkpoint, tmp_path, no_fitting, factor):
    folder = shutil.copytree(tiny_checkpoint, tmp_path / "checkpoint")
    plain = Checkpoint(tiny_checkpoint)
    standin.save(with_outliers(plain.llm, "norm2", ["feed_forward.w_1"], factor), folder / "llm.pt")
    standin.save(with_outliers(plain.flow, "norm3", ["ff.net.0.proj"], factor), folder / "flow.pt")

    model = export_model(folder, tmp_path / "model")

    recorded = checks(model.folder)
    moved = {stage for stage, check in recorded.items() if check["fell_short"]}
    assert moved == {"language model", "flow estimator"}
    assert all(max(recorded[stage]["fell_short"].values()) < recorded[stage]["least"] for stage in moved)
    expected = np.load(standin.DATA / "recordings" / "tiny" / "sft.npz")
    actual = trace(CosyVoice(model, Settings()), parity.inputs("sft", 0))
    actual["logits"] = actual["logits"][:, parity.LOGIT_COLUMNS]
    for stage in ("logits", "velocity", "mel"):
        assert parity.decibels(expected[stage], actual[stage]) >= parity.LIMITS["int8"][stage]


def test_the_model_for_cloning_is_checked_on_a_clone(tiny_checkpoint, tmp_path, monkeypatch, no_fitting):
    prompts, solve = [], Flow.solve
    monkeypatch.setattr(Flow, "solve", lambda self, *given: prompts.append(given[3]) or solve(self, *given))
    export_model(tiny_checkpoint, tmp_path / "model", variant="base")
    exact, int8 = (prompt for prompt in prompts if prompt.prompt_mel.size)
    assert (
        len(exact.prompt_text_tokens) and len(exact.llm_prompt_tokens) == len(exact.flow_prompt_tokens) == 60
    )
    assert np.array_equal(exact.prompt_mel, int8.prompt_mel) and exact.prompt_mel.shape == (80, 103)
