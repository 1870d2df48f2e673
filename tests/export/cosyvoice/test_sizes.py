"""Checkpoints of other sizes than the published ones: what export installs has to speak."""

import numpy as np
import pytest

from cosyvoice_lite.export.cosyvoice import convert, layout
from cosyvoice_lite.export.cosyvoice.config import read_config
from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.errors import BadInput
from support import standin

SIZES = standin.SIZES["tiny"] | dict(text=4, lm=32, lm_ff=32, lm_blocks=1, text_blocks=1, mid_blocks=1)


def write_checkpoint(folder, changes=()):
    config = (standin.DATA / "standin.yaml").read_text().format(**SIZES)
    for old, new in changes:
        assert old in config
        config = config.replace(old, new)
    folder.mkdir()
    (folder / "cosyvoice.yaml").write_text(config)
    for part in ("llm", "flow", "hift"):
        rows = getattr(layout, part)(read_config(folder))
        standin.save({name: standin.tensor(name, shape, 0) for name, shape in rows}, folder / f"{part}.pt")
    standin.save({"英文女": {"embedding": standin.normal("voice", (1, 192), 0)}}, folder / "spk2info.pt")
    return folder


@pytest.mark.parametrize(("precision", "channels"), [("fp32", "[16, 40]"), ("int8", "[40, 16]")])
def test_unequal_widths_and_three_vocoder_stages_speak(tmp_path, no_fitting, precision, channels):
    changes = [
        ("{input_size: 32, output_size: 32", "{input_size: 24, output_size: 32"),
        ("channels: [64, 64]", f"channels: {channels}"),
        ("upsample_rates: [8, 8]", "upsample_rates: [8, 4, 2]"),
        ("[16, 16]", "[16, 8, 4]"),
        ("sizes: [7, 11]", "sizes: [7, 9, 3]"),
        ("sizes: [[1, 3, 5], [1, 3, 5]]", "sizes: [[1], [1, 3], [1]]"),
    ]
    checkpoint = write_checkpoint(tmp_path / "checkpoint", changes)
    export_model(checkpoint, tmp_path / "models" / "odd", precision=precision)
    with Synthesizer(models=tmp_path / "models", data=tmp_path, steps=2) as tts:
        speech = tts.stream("Hi.").collect()
    assert speech.duration == pytest.approx(1.6, abs=0.03)
    assert np.isfinite(speech.samples).all() and speech.samples.std() > 0.001


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_a_graph_that_does_not_load_is_named_and_not_installed(tmp_path, monkeypatch, precision):
    monkeypatch.setattr(
        convert, "write_text_encoder", lambda folder, _: (folder / "text_encoder.onnx").write_text("no graph")
    )
    with pytest.raises(BadInput, match="text encoder was exported, but does not run") as refusal:
        export_model(write_checkpoint(tmp_path / "checkpoint"), tmp_path / "model", precision=precision)
    assert "models add" not in str(refusal.value)
    assert not (tmp_path / "model").exists()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_weights_that_overflow_are_refused(tmp_path, precision):
    checkpoint = write_checkpoint(tmp_path / "checkpoint")
    weights = {name: standin.tensor(name, shape, 0) for name, shape in layout.llm(read_config(checkpoint))}
    weights["text_encoder_affine_layer.weight"][:] = 3e38
    standin.save(weights, checkpoint / "llm.pt")
    with pytest.raises(BadInput, match="text encoder gives no usable result"):
        export_model(checkpoint, tmp_path / "model", precision=precision)
