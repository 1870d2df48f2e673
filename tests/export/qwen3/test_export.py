import json
import shutil
from functools import partial

import numpy as np
import pytest

from cosyvoice_lite.export.install.models import add_model, export_model
from cosyvoice_lite.export.install.remarks import remarks
from cosyvoice_lite.export.install.store import read_manifest
from cosyvoice_lite.export.qwen3.checkpoint import TEXT_EMBEDDING, Checkpoint
from cosyvoice_lite.export.qwen3.config import Configs
from cosyvoice_lite.export.qwen3.files import PUBLISHED
from cosyvoice_lite.export.qwen3.probes import Probes
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.engines.qwen3 import FAMILY
from cosyvoice_lite.runtime.engines.qwen3.config import Config
from cosyvoice_lite.runtime.engines.qwen3.prompt import Prompter
from cosyvoice_lite.runtime.errors import BadInput
from cosyvoice_lite.runtime.families import abilities_of
from cosyvoice_lite.runtime.models import read_model
from cosyvoice_lite.runtime.settings import Settings
from support import qwen3_parity as parity
from support.qwen3 import edit_json, edit_tensor


@pytest.fixture
def source(qwen3_checkpoints, tmp_path):
    """A copy that the test may spoil."""
    return shutil.copytree(qwen3_checkpoints("custom"), tmp_path / "source")


def edit_talker(folder, **changes):
    talker = json.loads((folder / "config.json").read_text())["talker_config"]
    edit_json(folder / "config.json", talker_config=talker | changes)


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])


def spoil(name, folder):
    edit_tensor(folder / "model.safetensors", name, lambda x: x * np.nan)


FAULTS = {
    "generation_config.json is missing": lambda folder: (folder / "generation_config.json").unlink(),
    "model.safetensors is truncated": lambda folder: cut(folder / "speech_tokenizer/model.safetensors"),
    "config.json is truncated": lambda folder: cut(folder / "config.json"),
    "vocab.json is truncated": lambda folder: cut(folder / "vocab.json"),
    "tokenizer_type is '25hz', where a Qwen3-TTS": lambda folder: edit_json(
        folder / "config.json", tokenizer_type="25hz"
    ),
    "quantised conversion": lambda folder: edit_json(folder / "config.json", quantization={"bits": 4}),
    "unexpected tensors 'talker.model.layers.2": partial(edit_talker, num_hidden_layers=2),
    "has shape .* but config.json calls for": partial(edit_talker, intermediate_size=64),
    "no talker.model.text_embedding.weight of shape": partial(edit_talker, text_vocab_size=800),
    "spk_id.ada is 5000": partial(edit_talker, spk_id={"ada": 5000}),
    "names no speaker": partial(edit_talker, spk_id={}),
    "codec_head.weight holds NaN": partial(spoil, "talker.codec_head.weight"),
    "text_embedding.weight holds NaN": partial(spoil, TEXT_EMBEDDING),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_checkpoint_is_refused_with_the_cause(source, tmp_path, cause):
    FAULTS[cause](source)
    with pytest.raises(BadInput, match=cause):
        export_model(source, tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_configuration_saved_by_an_editor_reads_the_same(source, encoding):
    clean, path = Configs(source), source / "config.json"
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert Checkpoint(source).sizes.runtime == clean.runtime


@pytest.mark.slow
def test_a_fine_tune_of_the_small_base_model(qwen3_checkpoints, tmp_path):
    """The official script makes it a CustomVoice model with one speaker."""
    source = shutil.copytree(qwen3_checkpoints("base"), tmp_path / "source")
    edit_json(source / "config.json", tts_model_type="custom_voice", tts_model_size="0b6")
    edit_talker(source, spk_id={"Ada": 3000}, spk_is_dialect={"Ada": False})
    model = add_model("mine", Settings(models=tmp_path / "models"), source=source, precision="fp32")
    assert "fine-tune of the CustomVoice" in str(next(remarks(model)))
    with Synthesizer(models=tmp_path / "models", data=tmp_path / "data") as tts:
        assert tts.say("Hello.", "ada").voice == "mine/Ada"
        with pytest.raises(BadInput, match="cannot follow an instruction"):  # the model would drop it
            tts.say("Hello.", "ada", instruct="Slowly.")


@pytest.mark.slow
def test_a_listed_model_is_fetched_from_its_repository(hub, qwen3_checkpoints, settings):
    assert [entry.name for entry in FAMILY.entries] == list(PUBLISHED)
    folder, repo = qwen3_checkpoints("design"), "Qwen/Qwen3-TTS-12Hz-1.7B-VoiceDesign"
    hub.files |= {f"{repo}/{path.relative_to(folder)}": path.read_bytes() for path in folder.rglob("*.*")}
    model = add_model("qwen3-tts-1.7b-design", settings, precision="fp32")
    assert (abilities_of(model), len(model.languages)) == ({"design", "instruct"}, 10)
    assert not hub.downloads("tokenizer_config.json")


@pytest.mark.slow
def test_a_huge_activation_in_the_predictor_moves_its_layer(source, tiny_qwen3, tmp_path):
    """The trained 0.6B model is reported to have one near 130,000.

    This one adds nothing to the output, which is the worst case: all else in its row still matters.
    """
    path, mlp = source / "model.safetensors", "talker.code_predictor.model.layers.1.mlp"
    unit = np.arange(128) == 5
    for name in ("gate_proj", "up_proj"):  # each gives values near 1
        edit_tensor(path, f"{mlp}.{name}.weight", lambda x: x * np.where(unit, 360, 1)[:, None])
    edit_tensor(path, f"{mlp}.down_proj.weight", lambda x: x * np.where(unit, 360.0**-2, 1))
    logits = {}
    for precision in ("fp32", "int8"):
        model = export_model(source, tmp_path / precision, precision=precision)
        logits[precision] = FAMILY.trace(model, Settings(), parity.inputs("preset"))["code_logits"]
    assert parity.decibels(logits["fp32"], logits["int8"]) > 25

    def predictor(folder):
        return read_manifest(folder)["precision_check"][1]

    assert predictor(tiny_qwen3)["fell_short"] == {}
    assert predictor(model.folder)["precision"] == "int8-fp32"


def test_a_base_model_is_checked_on_a_clone(tiny_qwen3_base, monkeypatch):
    voices, prompt = [], Prompter.__call__
    monkeypatch.setattr(Prompter, "__call__", lambda self, it: voices.append(it.voice) or prompt(self, it))
    probes = Probes(tiny_qwen3_base, read_model(tiny_qwen3_base).config_as(Config), [{}])
    assert len(probes.talker(tiny_qwen3_base)) == len(probes.talker(tiny_qwen3_base)) == len(voices)
    assert voices[-1].keys() == {"speaker", "transcript", "codes"}
