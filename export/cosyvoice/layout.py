"""The name and shape of every tensor that a configuration calls for, with weight norm folded."""

from ..checkpoints.hift import layout as vocoder_layout
from ..checkpoints.tensors import Rows, layer, transposed
from .config import CheckpointConfig, Stack


def llm(config: CheckpointConfig) -> Rows:
    text, lm = config.text_encoder, config.llm
    yield "text_embedding.weight", (config.text_tokens, text.input_size)
    yield from _stack("text_encoder", text, ("norm_mha", "norm_ff"))
    yield from layer("text_encoder_affine_layer", lm.input_size, text.width)
    yield "llm_embedding.weight", (2, lm.input_size)
    yield "speech_embedding.weight", (config.speech_tokens, lm.input_size)
    yield from layer("spk_embed_affine_layer", lm.input_size, config.speaker_size)
    yield from _stack("llm", lm, ("norm1", "norm2"))
    yield from layer("llm_decoder", config.speech_tokens + 1, lm.width)


def flow(config: CheckpointConfig) -> Rows:
    bins = config.mel_bins
    yield "input_embedding.weight", (config.speech_tokens, config.flow_encoder.input_size)
    yield from layer("spk_embed_affine_layer", bins, config.speaker_size)
    yield from _stack("encoder", config.flow_encoder, ("norm_mha", "norm_ff"))
    yield from layer("encoder_proj", bins, config.flow_encoder.width)
    for block in range(len(config.regulator_ratios)):
        yield from layer(f"length_regulator.model.{3 * block}", bins, bins, 3)
        yield from layer(f"length_regulator.model.{3 * block + 1}", bins)
    yield from layer(f"length_regulator.model.{3 * len(config.regulator_ratios)}", bins, bins, 1)
    yield from ((f"decoder.estimator.{name}", shape) for name, shape in _estimator(config))


def hift(config: CheckpointConfig) -> Rows:
    return vocoder_layout(config.vocoder)


def _stack(name: str, stack: Stack, norms: tuple[str, str]) -> Rows:
    width = stack.width
    yield from layer(f"{name}.embed.out.0", width, stack.input_size)
    yield from layer(f"{name}.embed.out.1", width)
    for index in range(stack.layers):
        block = f"{name}.encoders.{index}"
        for part in ("q", "k", "v", "out"):
            yield from layer(f"{block}.self_attn.linear_{part}", width, width)
        yield f"{block}.self_attn.linear_pos.weight", (width, width)
        for part in "uv":
            yield f"{block}.self_attn.pos_bias_{part}", (stack.heads, width // stack.heads)
        yield from layer(f"{block}.feed_forward.w_1", stack.feed_forward, width)
        yield from layer(f"{block}.feed_forward.w_2", width, stack.feed_forward)
        for norm in norms:
            yield from layer(f"{block}.{norm}", width)
    yield from layer(f"{name}.after_norm", width)


def _estimator(config: CheckpointConfig) -> Rows:
    inputs, (outer, inner) = 4 * config.mel_bins, config.estimator_channels
    yield from layer("time_mlp.linear_1", 4 * outer, inputs)
    yield from layer("time_mlp.linear_2", 4 * outer, 4 * outer)
    yield from _level("down_blocks.0", config, inputs, outer)
    yield from layer("down_blocks.0.2.conv", outer, outer, 3)
    yield from _level("down_blocks.1", config, outer, inner)
    yield from layer("down_blocks.1.2", inner, inner, 3)
    for index in range(config.estimator_mid_blocks):
        yield from _level(f"mid_blocks.{index}", config, inner, inner)
    yield from _level("up_blocks.0", config, 2 * inner, outer)
    yield from transposed("up_blocks.0.2.conv", outer, outer, 4)
    yield from _level("up_blocks.1", config, 2 * outer, outer)
    yield from layer("up_blocks.1.2", outer, outer, 3)
    yield from _block("final_block", outer, outer)
    yield from layer("final_proj", config.mel_bins, outer, 1)


def _level(name: str, config: CheckpointConfig, inputs: int, width: int) -> Rows:
    """A resnet and its transformers."""
    yield from layer(f"{name}.0.mlp.1", width, 4 * config.estimator_channels[0])
    yield from _block(f"{name}.0.block1", inputs, width)
    yield from _block(f"{name}.0.block2", width, width)
    yield from layer(f"{name}.0.res_conv", width, inputs, 1)
    attended = config.estimator_heads * config.estimator_head_size
    for index in range(config.estimator_transformers):
        transformer = f"{name}.1.{index}"
        yield from layer(f"{transformer}.norm1", width)
        for part in "qkv":
            yield f"{transformer}.attn1.to_{part}.weight", (attended, width)
        yield from layer(f"{transformer}.attn1.to_out.0", width, attended)
        yield from layer(f"{transformer}.norm3", width)
        yield from layer(f"{transformer}.ff.net.0.proj", 4 * width, width)
        yield from layer(f"{transformer}.ff.net.2", width, 4 * width)


def _block(name: str, inputs: int, width: int) -> Rows:
    yield from layer(f"{name}.block.0", width, inputs, 3)
    yield from layer(f"{name}.block.1", width)
