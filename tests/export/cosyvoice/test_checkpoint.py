import tracemalloc

import numpy as np
import pytest
import torch

from cosyvoice_lite.export.cosyvoice import layout
from cosyvoice_lite.export.cosyvoice.checkpoint import Checkpoint
from cosyvoice_lite.export.cosyvoice.config import read_config
from cosyvoice_lite.runtime.errors import BadInput
from support import standin


def resave(path, change):
    torch.save(change(torch.load(path)), path)


def edit(folder, old, new):
    text = (folder / "cosyvoice.yaml").read_text()
    assert old in text
    (folder / "cosyvoice.yaml").write_text(text.replace(old, new, 1))


@pytest.fixture
def configured(tmp_path):
    """A folder with nothing but the full model's configuration."""
    (tmp_path / "cosyvoice.yaml").write_text(
        (standin.DATA / "standin.yaml").read_text().format(**standin.SIZES["full"])
    )
    return tmp_path


@pytest.mark.parametrize("part", ["llm", "flow", "hift"])
def test_layout_is_the_published_one(configured, part):
    rows = [line.split() for line in (standin.DATA / "layout-full.txt").read_text().splitlines()]
    assert dict(getattr(layout, part)(read_config(configured))) == {
        name.replace("weight_v", "weight"): tuple(map(int, shape.split("x")))
        for owner, name, shape in rows
        if owner == part and not name.endswith("weight_g")
    }


def test_weight_norm_is_folded_as_torch_does(tiny_checkpoint):
    hift, state = Checkpoint(tiny_checkpoint).hift, torch.load(tiny_checkpoint / "hift.pt")
    for name in ("conv_pre.weight", "ups.0.weight"):
        expected = torch._weight_norm(state[name + "_v"], state[name + "_g"], 0).numpy()
        np.testing.assert_allclose(hift[name], expected, rtol=1e-5, strict=True)
        assert name + "_v" not in hift


def test_tensors_are_not_kept(tiny_checkpoint):
    tracemalloc.start()
    try:
        checkpoint = Checkpoint(tiny_checkpoint)
        size = sum(values.nbytes for values in checkpoint.llm.values())
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < size / 5


def test_fine_tune(checkpoint, tiny_checkpoint):
    def as_training_saves(state):
        renamed = {
            "generator."
            + name.replace("weight_g", "parametrizations.weight.original0").replace(
                "weight_v", "parametrizations.weight.original1"
            ): tensor
            for name, tensor in state.items()
        }
        return renamed | {"discriminator.mpd.0.bias": torch.ones(3), "epoch": 9, "step": torch.tensor(70)}

    resave(checkpoint / "hift.pt", as_training_saves)
    resave(checkpoint / "flow.pt", lambda state: {name: x.half() for name, x in state.items()} | {"epoch": 1})
    tuned, original = Checkpoint(checkpoint), Checkpoint(tiny_checkpoint)
    assert list(tuned.hift) == list(original.hift)
    for name, values in original.hift.items():
        np.testing.assert_array_equal(tuned.hift[name], values, strict=True)
    for name, values in original.flow.items():
        np.testing.assert_array_equal(tuned.flow[name], values.astype("f2").astype("f4"), strict=True)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"conv_pre.bias": None}, "missing tensor 'conv_pre.bias'"),
        ({"ups.0.weight_g": None}, "missing tensor 'ups.0.weight_g'"),
        ({"lora.weight": torch.ones(1)}, "unexpected tensor 'lora.weight'"),
        ({"conv_pre.weight": torch.ones(64, 80, 7)}, "unexpected tensors 'conv_pre.weight_g'"),
        ({"generator.conv_pre.bias": torch.ones(64)}, "twice"),
        (
            {"conv_pre.bias": torch.ones(65)},
            r"conv_pre.bias has shape \(65,\), but cosyvoice.yaml calls for \(64,\)",
        ),
        ({"conv_pre.bias": torch.ones(64, dtype=torch.int8)}, "conv_pre.bias holds integers"),
        ({"conv_pre.bias": torch.full((64,), torch.inf)}, "conv_pre.bias holds NaN or infinite"),
        ({"conv_pre.weight_v": torch.zeros(64, 80, 7)}, "conv_pre.weight holds NaN"),
    ],
)
def test_wrong_tensors(checkpoint, changes, cause):
    resave(
        checkpoint / "hift.pt", lambda state: {k: x for k, x in (state | changes).items() if x is not None}
    )
    with pytest.raises(BadInput, match=f"hift.pt.*{cause}"):
        Checkpoint(checkpoint)


@pytest.mark.parametrize("name", ["cosyvoice.yaml", "llm.pt", "flow.pt", "hift.pt"])
def test_missing_file(checkpoint, name):
    (checkpoint / name).unlink()
    with pytest.raises(BadInput, match=f"{name} is missing"):
        Checkpoint(checkpoint)


@pytest.mark.parametrize("generation", [2, 3])
def test_later_generations(tmp_path, generation):
    (tmp_path / f"cosyvoice{generation}.yaml").touch()
    with pytest.raises(BadInput, match=f"CosyVoice {generation} model"):
        Checkpoint(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("TransformerLM", "Qwen2LM", "CosyVoice 2 model"),
        ("51866", "60515", "25 Hz"),
        ("input_frame_rate: 50", "input_frame_rate: 25", "25 Hz"),
        ("sample_rate: 22050", "sample_rate: 24000", "sample_rate is 24000"),
        ("use_cnn_module: False", "use_cnn_module: True", "llm.text_encoder.use_cnn_module is True"),
        ("macaron_style: False, ", "", "lacks llm.text_encoder.macaron_style"),
        ("static_chunk_size: 1", "static_chunk_size: 25", "static_chunk_size"),
        ("act_fn: gelu", "act_fn: snakebeta", "act_fn"),
        ("t_scheduler: cosine", "t_scheduler: linear", "t_scheduler"),
        (
            "ConditionalDecoder",
            "CausalConditionalDecoder",
            "flow.decoder.estimator is 'CausalConditionalDecoder'",
        ),
        ("upsample_rates: [8, 8]", "upsample_rates: [8, 5, 3]", "upsample_rates"),
        ("attention_heads: 16", "attention_heads: 0", "attention_heads is 0.*greater than 0"),
        (
            "1024, output_size: 1024, attention_heads: 16",
            "1024, output_size: 1024, attention_heads: 256",
            "llm.llm.attention_heads is 256.*multiple of 8",
        ),
        ("512, attention_heads: 8", "511, attention_heads: 7", "flow.encoder.output_size is 511"),
        ("channels: [256, 256]", "channels: [256, 100]", "channels.*multiples of 8"),
        ("[3, 7, 11]", "[3, 4, 11]", "resblock_kernel_sizes.*odd"),
        ("n_fft: 16", "n_fft: 18", "n_fft is 18"),
        ("top_p: 0.8", "top_p: .nan", "top_p"),
        ("<width>", "<wide>", None),  # a value that nothing reads
        ("spk_embed_dim: 192", "spk_embed_dim: !ref <nowhere>", "refers to <nowhere>"),
        (
            "spk_embed_dim: 192",
            "spk_embed_dim: !ref <spk_embed_dim>",
            "<spk_embed_dim>, which is not there or has no plain value",
        ),
        ("llm: !new", "llm: [ !new", "as YAML"),
        ("width: ", "trap: !!python/object/apply:os.getpid []\nwidth: ", "as YAML"),
    ],
)
def test_other_architectures(configured, old, new, cause):
    original = read_config(configured)
    edit(configured, old, new)
    if cause is None:
        assert read_config(configured) == original
    else:
        with pytest.raises(BadInput, match=cause):
            read_config(configured)


def test_tags_run_nothing(configured):
    edit(configured, "width: ", f"trap: !apply:os.mkdir ['{configured / 'ran'}']\nwidth: ")
    assert read_config(configured).llm.width == 1024
    assert not (configured / "ran").exists()


def test_constants_come_from_the_file_or_the_official_defaults(configured):
    edit(configured, "  sampling: ", "  # 旧版没有 sampling: ")
    edit(configured, "nsf_sigma: 0.003", "nsf_sigma: 5e-3")
    edit(configured, "inference_cfg_rate: 0.7", "inference_cfg_rate: 0.5")
    config = read_config(configured)
    assert (config.top_p, config.top_k, config.repeat_window, config.repeat_share) == (0.8, 25, 10, 0.1)
    assert (config.vocoder.noise_std, config.guidance, config.estimator_heads) == (0.005, 0.5, 8)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_saved_on_windows(configured, encoding):
    original, path = read_config(configured), configured / "cosyvoice.yaml"
    path.write_text("# 配置\n" + path.read_text(), encoding, newline="\r\n")
    assert read_config(configured) == original
