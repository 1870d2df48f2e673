"""Checkpoints as users have them: published, fine-tuned and broken; and the official code's voice files."""

import json
import os
import shutil

import numpy as np
import pytest
import torch

from cosyvoice_lite.export.cosyvoice3 import read_voices
from cosyvoice_lite.export.cosyvoice3.checkpoint import Checkpoint
from cosyvoice_lite.export.cosyvoice3.config import read_config
from cosyvoice_lite.export.install.models import add_model, export_model
from cosyvoice_lite.runtime.engines.cosyvoice3.enrolment import GRAPHS
from cosyvoice_lite.runtime.engines.cosyvoice3.tokenizer import END_OF_PROMPT
from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.models import read_model
from cosyvoice_lite.runtime.settings import Settings
from support.hub import SFT

YAML, QWEN = "cosyvoice3.yaml", "CosyVoice-BlankEN"


@pytest.fixture
def folder(cosyvoice3_checkpoint, tmp_path):
    """A checkpoint of links, any of which a test may put something else in place of."""
    return shutil.copytree(cosyvoice3_checkpoint, tmp_path / "checkpoint", copy_function=os.symlink)


def rewrite(path, change):
    content = change(path.read_bytes())
    path.unlink()
    if content is not None:
        path.write_bytes(content)


def resave(path, change):
    state = torch.load(path)
    path.unlink()
    torch.save(change(state), path)


def swap(old, new):
    return lambda content: content.replace(old.encode(), new.encode())


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (YAML, swap("CosyVoice3LM", "Qwen2LM"), "CosyVoice 2"),
        (YAML, swap("depth: 3", "depth: 4"), "flow.pt does not match cosyvoice3.yaml: missing"),
        (YAML, swap("t_scheduler: cosine", "t_scheduler: linear"), "where a CosyVoice 3 model has 'cosine'"),
        (YAML, swap("* <token_mel_ratio>", "* <nowhere>"), "<nowhere>, which is not there"),
        (YAML, swap("chunk_size: 25", "chunk_size: !ref <chunk_size> * 2"), "static_chunk_size"),
        (f"{QWEN}/config.json", swap('"hidden_size": 96', '"hidden_size": 192'), "has shape"),
        (f"{QWEN}/config.json", lambda content: b"{", "config.json is truncated, or is not JSON"),
        (f"{QWEN}/vocab.json", lambda content: content[:5000], "vocab.json is truncated"),
        (f"{QWEN}/merges.txt", lambda content: content + b"no such\n", r"merges.txt, line \d+"),
        (f"{QWEN}/merges.txt", lambda content: None, "merges.txt is missing"),
        ("hift.pt", lambda content: content[:5000], "hift.pt is truncated"),
        ("llm.pt", lambda content: b"version https://git-lfs.github.com/spec/v1", "git-lfs pointer"),
    ],
)
def test_a_broken_checkpoint_is_refused_with_the_cause(folder, tmp_path, name, change, cause):
    rewrite(folder / name, change)
    with pytest.raises(BadInput, match=cause):
        export_model(folder, tmp_path / "model", offline=True)
    assert not (tmp_path / "model").exists()


def test_cosyvoice_2_is_refused_by_name(folder, tmp_path):
    (folder / YAML).rename(folder / "cosyvoice2.yaml")
    for name in ("cosyvoice3", "mine"):
        with pytest.raises(BadInput, match="CosyVoice 2"):
            add_model(name, Settings(models=tmp_path / "models", offline=True), source=folder)


def test_small_files_may_be_saved_on_windows(folder, cosyvoice3_checkpoint):
    for name in (YAML, f"{QWEN}/config.json", f"{QWEN}/vocab.json", f"{QWEN}/merges.txt"):
        rewrite(folder / name, lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    ours, clean = Checkpoint(folder), Checkpoint(cosyvoice3_checkpoint)
    assert ours.config == clean.config
    assert read_config(folder)[0].block_frames == 50
    np.testing.assert_equal(ours.tokenizer, clean.tokenizer)


def test_a_fine_tune_loads_as_training_saved_it(folder, cosyvoice3_checkpoint):
    def trained(state):
        state.pop("llm.model.lm_head.weight", None)
        return {f"module.{name}": value.bfloat16() for name, value in state.items()} | {"epoch": 3, "step": 9}

    resave(folder / "llm.pt", trained)
    ours, clean = (Checkpoint(each).llm["llm_decoder.weight"] for each in (folder, cosyvoice3_checkpoint))
    np.testing.assert_allclose(ours, clean, rtol=2**-8)


@pytest.mark.slow
def test_the_rl_model_takes_its_own_file_and_adopts_the_cloning_graphs(folder, tmp_path):
    settings = Settings(models=tmp_path / "models", offline=True)
    with pytest.raises(BadInput, match=r"llm\.rl\.pt is missing"):
        add_model("cosyvoice3-rl", settings, source=folder)
    (folder / "llm.pt").rename(folder / "llm.rl.pt")
    model = add_model("cosyvoice3-rl", settings, source=folder, precision="fp32")
    assert model.variant == "rl"
    assert [(each.name, each.language) for each in model.presets][3:5] == [
        ("粤语女", "yue"),
        ("英文女", "en"),
    ]
    assert (settings.models / GRAPHS.folder / "speech_tokenizer_v3.onnx").exists()


@pytest.mark.slow
def test_only_the_needed_files_are_fetched_and_the_presets_are_borrowed(hub, folder, settings):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != "spk2info.pt")
    hub.files = {f"{GRAPHS.repo}/{path.relative_to(folder)}": path.read_bytes() for path in paths}
    hub.files |= {f"{GRAPHS.repo}/{name}": b"unneeded" for name in ("llm.rl.pt", f"{QWEN}/model.safetensors")}
    hub.files[f"{SFT}/spk2info.pt"] = (folder / "spk2info.pt").read_bytes()
    assert len(add_model("cosyvoice3", settings, precision="fp32").presets) == 7
    fetched = {seen.file.rpartition("/")[2] for seen in hub.seen if seen.method == "GET"}
    assert {"llm.pt", "merges.txt", "spk2info.pt"} <= fetched
    assert not fetched & {"llm.rl.pt", "model.safetensors", *GRAPHS.files}


def test_export_checks_each_stage_and_fits_a_solver(tiny_cosyvoice3):
    manifest = json.loads((tiny_cosyvoice3 / "manifest.json").read_text("utf-8"))
    checks = {check["stage"]: check["decibels"] - check["least"] for check in manifest["precision_check"]}
    assert checks.keys() == {"language model", "flow", "vocoder"}
    assert 0 <= min(checks.values()) < 30
    for qualities in manifest["solvers"].values():  # no few steps come close to this stand-in's flow
        assert qualities["fast"] == {"steps": 6}


def official_voice(path, words, frames=60):
    tokens = torch.arange(6000, 6030, dtype=torch.int32)[None]
    fields = {
        "prompt_text": torch.tensor([words], dtype=torch.int32),
        "llm_prompt_speech_token": tokens,
        "flow_prompt_speech_token": tokens,
        "prompt_speech_feat": torch.ones(1, frames, 80),
        "llm_embedding": torch.ones(1, 192),
        "flow_embedding": torch.ones(1, 192),
    }
    torch.save({"Ada": fields}, path)
    return path


def test_an_official_voice_keeps_its_transcript_without_the_system_prompt(tiny_cosyvoice3, tmp_path):
    model, path = read_model(tiny_cosyvoice3), tmp_path / "spk2info.pt"
    arrays, kind, warnings = read_voices(official_voice(path, [2610, END_OF_PROMPT, 5, 6]), model)["Ada"]()
    assert (arrays["prompt_text_tokens"].tolist(), kind, warnings) == ([5, 6], "clone", [])
    assert arrays["prompt_mel"].shape == (80, 60)
    arrays = read_voices(official_voice(path, [2610, END_OF_PROMPT]), model)["Ada"]().arrays
    assert arrays.keys() == {"flow_speaker", "flow_prompt_tokens", "prompt_mel"}


@pytest.mark.parametrize(("frames", "cause"), [(60, "older model"), (52, "saved by CosyVoice-300M")])
def test_another_generations_voice_is_refused(tiny_cosyvoice3, tmp_path, frames, cause):
    with pytest.raises(BadInput, match=cause):
        read_voices(official_voice(tmp_path / "spk2info.pt", [5, 6], frames), read_model(tiny_cosyvoice3))
