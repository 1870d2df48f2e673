"""The flow's self-check, on weights with the outliers that trained ones are suspected of."""

from functools import partial

import numpy as np
import pytest

from cosyvoice_lite.export.cosyvoice3.checkpoint import Checkpoint
from cosyvoice_lite.export.cosyvoice3.convert import FLOW_FALLBACKS
from cosyvoice_lite.export.cosyvoice3.flow import write_flow
from cosyvoice_lite.export.cosyvoice3.probes import MIN_DB, Probes
from cosyvoice_lite.export.graphs.precision import Stage, select_precision
from cosyvoice_lite.runtime.engines.cosyvoice3.config import Config
from cosyvoice_lite.runtime.engines.cosyvoice3.flow import Flow
from cosyvoice_lite.runtime.engines.cosyvoice3.language_model import LanguageModel
from cosyvoice_lite.runtime.engines.cosyvoice3.tokenizer import END_OF_PROMPT
from cosyvoice_lite.runtime.models import read_model


@pytest.mark.slow
def test_a_flow_with_outliers_moves_to_a_safer_precision(cosyvoice3_checkpoint, tiny_cosyvoice3, tmp_path):
    checkpoint = Checkpoint(cosyvoice3_checkpoint)
    tensors = dict(checkpoint.flow)
    for block in range(checkpoint.config.flow_layers):  # one huge hidden unit, which nothing reads
        name = f"decoder.estimator.transformer_blocks.{block}.ff.ff"
        tensors[f"{name}.0.0.bias"][0], tensors[f"{name}.2.weight"][:, 0] = 200, 0
    probes = Probes(tiny_cosyvoice3, Config(**read_model(tiny_cosyvoice3).config), [np.ones(192, np.float32)])
    probes.logits(tiny_cosyvoice3)
    write = partial(write_flow, config=checkpoint.config)
    check = select_precision(Stage("flow", write, tensors, FLOW_FALLBACKS, probes.mels, MIN_DB), tmp_path)
    assert (check["precision"], list(check["fell_short"])) == ("int8-mixed", ["int8", "int8-rows"])


def test_the_check_runs_a_clones_prompt(tiny_cosyvoice3, monkeypatch):
    to_model, to_flow, prefill, conditions = [], [], LanguageModel.prefill, Flow.conditions
    monkeypatch.setattr(LanguageModel, "prefill", lambda *it: to_model.append(it[1].prompt) or prefill(*it))
    monkeypatch.setattr(Flow, "conditions", lambda *it: to_flow.append(it[1]) or conditions(*it))
    probes = Probes(tiny_cosyvoice3, Config(**read_model(tiny_cosyvoice3).config), [np.ones(192, np.float32)])
    assert len(probes.logits(tiny_cosyvoice3)) == len(to_model)
    probes.mels(tiny_cosyvoice3)
    clones = [prompt for prompt in to_model if len(prompt.llm_prompt_tokens)]
    assert len(clones) == 2 and all(prompt.prompt_text_tokens[-1] != END_OF_PROMPT for prompt in clones)
    assert sum(bool(prompt.prompt_mel.size) for prompt in to_flow) == 2
