"""The tensors that a configuration calls for."""

from ...runtime.engines.cosyvoice3.enrolment import MEL_BINS
from ..checkpoints.tensors import Rows, layer
from .config import CheckpointConfig, Qwen2

STACK = "llm.model.model"
UNUSED = "llm.model.lm_head.weight"  # the text table again
MARKERS = 200
TIME_SIZE = 256
POSITION_TAPS, POSITION_GROUPS = 31, 16


def llm(config: CheckpointConfig, qwen: Qwen2) -> Rows:
    width, hidden = qwen.width, qwen.feed_forward
    yield f"{STACK}.embed_tokens.weight", (qwen.text_tokens, width)
    for name in (f"{STACK}.layers.{number}" for number in range(qwen.layers)):
        for part, heads in {"q": qwen.heads, "k": qwen.key_heads, "v": qwen.key_heads}.items():
            yield from layer(f"{name}.self_attn.{part}_proj", heads * qwen.head_size, width)
        yield f"{name}.self_attn.o_proj.weight", (width, width)
        yield f"{name}.mlp.gate_proj.weight", (hidden, width)
        yield f"{name}.mlp.up_proj.weight", (hidden, width)
        yield f"{name}.mlp.down_proj.weight", (width, hidden)
        yield f"{name}.input_layernorm.weight", (width,)
        yield f"{name}.post_attention_layernorm.weight", (width,)
    yield f"{STACK}.norm.weight", (width,)
    for name in ("llm_decoder", "speech_embedding"):
        yield f"{name}.weight", (config.speech_tokens + MARKERS, width)


def flow(config: CheckpointConfig) -> Rows:
    yield "input_embedding.weight", (config.speech_tokens, MEL_BINS)
    yield from layer("spk_embed_affine_layer", MEL_BINS, config.speaker_size)
    yield from layer("pre_lookahead_layer.conv1", config.lookahead_channels, MEL_BINS, config.lookahead + 1)
    yield from layer("pre_lookahead_layer.conv2", MEL_BINS, config.lookahead_channels, 3)
    for name, shape in _estimator(config):
        yield f"decoder.estimator.{name}", shape


def _estimator(config: CheckpointConfig) -> Rows:
    width, inner = config.flow_width, config.flow_heads * config.flow_head_size
    yield from layer("time_embed.time_mlp.0", width, TIME_SIZE)
    yield from layer("time_embed.time_mlp.2", width, width)
    yield from layer("input_embed.proj", width, 4 * MEL_BINS)
    for name in ("conv1", "conv2"):
        yield from layer(
            f"input_embed.conv_pos_embed.{name}.0", width, width // POSITION_GROUPS, POSITION_TAPS
        )
    yield "rotary_embed.inv_freq", (config.flow_head_size // 2,)
    for name in (f"transformer_blocks.{number}" for number in range(config.flow_layers)):
        yield from layer(f"{name}.attn_norm.linear", 6 * width, width)
        for part in "qkv":
            yield from layer(f"{name}.attn.to_{part}", inner, width)
        yield from layer(f"{name}.attn.to_out.0", width, inner)
        yield from layer(f"{name}.ff.ff.0.0", config.flow_expansion * width, width)
        yield from layer(f"{name}.ff.ff.2", width, config.flow_expansion * width)
    yield from layer("norm_out.linear", 2 * width, width)
    yield from layer("proj_out", MEL_BINS, width)
