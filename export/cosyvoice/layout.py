"""The name and shape of every tensor that a configuration calls for, with weight norm folded."""

import math
from collections.abc import Iterator

from .config import Config, Stack

Shape = tuple[int, ...]
Rows = Iterator[tuple[str, Shape]]


def llm(config: Config) -> Rows:
    text, lm = config.text_encoder, config.llm
    yield "text_embedding.weight", (config.text_tokens, text.input_size)
    yield from _stack("text_encoder", text, ("norm_mha", "norm_ff"))
    yield from _layer("text_encoder_affine_layer", lm.input_size, text.width)
    yield "llm_embedding.weight", (2, lm.input_size)
    yield "speech_embedding.weight", (config.speech_tokens, lm.input_size)
    yield from _layer("spk_embed_affine_layer", lm.input_size, config.speaker_size)
    yield from _stack("llm", lm, ("norm1", "norm2"))
    yield from _layer("llm_decoder", config.speech_tokens + 1, lm.width)


def flow(config: Config) -> Rows:
    bins = config.mel_bins
    yield "input_embedding.weight", (config.speech_tokens, config.flow_encoder.input_size)
    yield from _layer("spk_embed_affine_layer", bins, config.speaker_size)
    yield from _stack("encoder", config.flow_encoder, ("norm_mha", "norm_ff"))
    yield from _layer("encoder_proj", bins, config.flow_encoder.width)
    for block in range(config.regulator_blocks):
        yield from _layer(f"length_regulator.model.{3 * block}", bins, bins, 3)
        yield from _layer(f"length_regulator.model.{3 * block + 1}", bins)
    yield from _layer(f"length_regulator.model.{3 * config.regulator_blocks}", bins, bins, 1)
    yield from ((f"decoder.estimator.{name}", shape) for name, shape in _estimator(config))


def hift(config: Config) -> Rows:
    pitch, channels, spectrum = config.pitch_channels, config.vocoder_channels, config.n_fft + 2
    for layer in range(5):
        yield from _layer(f"f0_predictor.condnet.{2 * layer}", pitch, pitch if layer else config.mel_bins, 3)
    yield from _layer("f0_predictor.classifier", 1, pitch)
    yield from _layer("m_source.l_linear", 1, config.harmonics)
    yield from _layer("conv_pre", channels, config.mel_bins, 7)
    resblocks = list(zip(config.resblock_kernels, config.resblock_dilations, strict=True))
    for level, kernel in enumerate(config.upsample_kernels):
        yield from _transposed(f"ups.{level}", channels, channels // 2, kernel)
        channels //= 2
        stride = math.prod(config.upsample_rates[level + 1 :])
        yield from _layer(f"source_downs.{level}", channels, spectrum, 2 * stride if stride > 1 else 1)
        source = config.source_resblock_kernels[level], config.source_resblock_dilations[level]
        yield from _resblock(f"source_resblocks.{level}", channels, *source)
        for index, resblock in enumerate(resblocks, level * len(resblocks)):
            yield from _resblock(f"resblocks.{index}", channels, *resblock)
    yield from _layer("conv_post", spectrum, channels, 7)


def _layer(name: str, *shape: int) -> Rows:
    """A linear layer, convolution or norm, with its bias."""
    yield f"{name}.weight", shape
    yield f"{name}.bias", shape[:1]


def _transposed(name: str, inputs: int, outputs: int, kernel: int) -> Rows:
    yield f"{name}.weight", (inputs, outputs, kernel)
    yield f"{name}.bias", (outputs,)


def _stack(name: str, stack: Stack, norms: tuple[str, str]) -> Rows:
    width = stack.width
    yield from _layer(f"{name}.embed.out.0", width, stack.input_size)
    yield from _layer(f"{name}.embed.out.1", width)
    for index in range(stack.layers):
        layer = f"{name}.encoders.{index}"
        for part in ("q", "k", "v", "out"):
            yield from _layer(f"{layer}.self_attn.linear_{part}", width, width)
        yield f"{layer}.self_attn.linear_pos.weight", (width, width)
        for part in "uv":
            yield f"{layer}.self_attn.pos_bias_{part}", (stack.heads, width // stack.heads)
        yield from _layer(f"{layer}.feed_forward.w_1", stack.feed_forward, width)
        yield from _layer(f"{layer}.feed_forward.w_2", width, stack.feed_forward)
        for norm in norms:
            yield from _layer(f"{layer}.{norm}", width)
    yield from _layer(f"{name}.after_norm", width)


def _estimator(config: Config) -> Rows:
    inputs, (outer, inner) = 4 * config.mel_bins, config.estimator_channels
    yield from _layer("time_mlp.linear_1", 4 * outer, inputs)
    yield from _layer("time_mlp.linear_2", 4 * outer, 4 * outer)
    yield from _level("down_blocks.0", config, inputs, outer)
    yield from _layer("down_blocks.0.2.conv", outer, outer, 3)
    yield from _level("down_blocks.1", config, outer, inner)
    yield from _layer("down_blocks.1.2", inner, inner, 3)
    for index in range(config.estimator_mid_blocks):
        yield from _level(f"mid_blocks.{index}", config, inner, inner)
    yield from _level("up_blocks.0", config, 2 * inner, outer)
    yield from _transposed("up_blocks.0.2.conv", outer, outer, 4)
    yield from _level("up_blocks.1", config, 2 * outer, outer)
    yield from _layer("up_blocks.1.2", outer, outer, 3)
    yield from _block("final_block", outer, outer)
    yield from _layer("final_proj", config.mel_bins, outer, 1)


def _level(name: str, config: Config, inputs: int, width: int) -> Rows:
    """A resnet and its transformers."""
    yield from _layer(f"{name}.0.mlp.1", width, 4 * config.estimator_channels[0])
    yield from _block(f"{name}.0.block1", inputs, width)
    yield from _block(f"{name}.0.block2", width, width)
    yield from _layer(f"{name}.0.res_conv", width, inputs, 1)
    attended = config.estimator_heads * config.estimator_head_size
    for index in range(config.estimator_transformers):
        transformer = f"{name}.1.{index}"
        yield from _layer(f"{transformer}.norm1", width)
        for part in "qkv":
            yield f"{transformer}.attn1.to_{part}.weight", (attended, width)
        yield from _layer(f"{transformer}.attn1.to_out.0", width, attended)
        yield from _layer(f"{transformer}.norm3", width)
        yield from _layer(f"{transformer}.ff.net.0.proj", 4 * width, width)
        yield from _layer(f"{transformer}.ff.net.2", width, 4 * width)


def _block(name: str, inputs: int, width: int) -> Rows:
    yield from _layer(f"{name}.block.0", width, inputs, 3)
    yield from _layer(f"{name}.block.1", width)


def _resblock(name: str, channels: int, kernel: int, dilations: tuple[int, ...]) -> Rows:
    for index in range(len(dilations)):
        for half in (1, 2):
            yield from _layer(f"{name}.convs{half}.{index}", channels, channels, kernel)
            yield f"{name}.activations{half}.{index}.alpha", (channels,)
