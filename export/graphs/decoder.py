"""A decoder with RMS norms, rotary positions, grouped keys and a gated feed-forward.

Tensors have the names that transformers gives them. Biases and head norms are used where there are any.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .graph import MICROSOFT, Graph, Value
from .layers import Weights, linear

# Decibels. A trained decoder's perplexity rose by 6% at 21, and by about 1% or less from 27.
MIN_LOGITS_DB = 25


@dataclass(frozen=True)
class DecoderShape:
    heads: int
    key_heads: int
    head_size: int
    rotary_base: float
    epsilon: float
    positions: int  # the longest sequence that it can read

    def cache_shape(self, w: Weights) -> list[int]:
        return [len((w / "layers").numbered()), self.key_heads, self.head_size]


def decoder(x: Value, w: Weights, shape: DecoderShape) -> Value:
    """The `stack` on a cache, whose inputs and outputs the runtime's `Decoder` binds."""
    graph = x.graph
    places = [graph.input("last", np.int32, "batch"), graph.input("total", np.int32, 1)]
    places += rotary_tables(graph, shape)

    def attend(x: Value, w: Weights, number: int) -> Value:
        names, sizes = (f"keys{number}", f"values{number}"), (shape.key_heads, "capacity", shape.head_size)
        cache = [graph.input(name, np.float32, "batch", *sizes) for name in names]
        attended, *updated = attention(x, w, shape, cache, places)
        for name, value in zip(names, updated, strict=True):
            graph.output(f"new_{name}", value)
        return attended

    return stack(x, w, shape.epsilon, attend)


def stack(x: Value, w: Weights, epsilon: float, attend: Callable[[Value, Weights, int], Value]) -> Value:
    """(batch, new, width) through `w.layers` and `w.norm`. `attend` is told its layer's number."""
    for number, layer in enumerate((w / "layers").numbered()):
        x = x + attend(rms_norm(x, layer / "input_layernorm", epsilon), layer / "self_attn", number)
        x = x + gated(rms_norm(x, layer / "post_attention_layernorm", epsilon), layer / "mlp")
    return rms_norm(x, w / "norm", epsilon)


def attention(
    x: Value, w: Weights, shape: DecoderShape, cache: list[Value], places: list[Value], **attributes: int
) -> list[Value]:
    """The layer's output, and the keys and values of `cache` with the new ones written in.

    `places` are each sequence's last position, the longest one's length, and the `rotary_tables`.
    A sequence is attended over its own length, so neither padding nor its neighbours can touch its result.
    """
    graph, size = x.graph, shape.head_size
    packed = fused(x, w / "q_proj", w / "k_proj", w / "v_proj")
    projected = [packed, None, None]
    if w.has("q_norm"):
        widths = [shape.heads * size, shape.key_heads * size, shape.key_heads * size]
        queries, keys, values = graph.ops("Split", [packed, widths], 3, axis=-1)
        queries, keys = (
            rms_norm(each.reshape(0, 0, -1, size), w / name, shape.epsilon).reshape(0, 0, -1)
            for each, name in ((queries, "q_norm"), (keys, "k_norm"))
        )
        projected = [queries, keys, values]
    attributes |= {"num_heads": shape.heads, "kv_num_heads": shape.key_heads, "do_rotary": 1}
    mixed, *updated = graph.ops(
        "GroupQueryAttention", [*projected, *cache, *places], 3, domain=MICROSOFT, **attributes
    )
    return [linear(mixed, w / "o_proj"), *updated]


def rotary_tables(graph: Graph, shape: DecoderShape) -> list[Value]:
    frequencies = shape.rotary_base ** -np.linspace(0, 1, shape.head_size // 2, endpoint=False)
    angles = np.outer(np.arange(shape.positions), frequencies)
    return [graph.constant(np.cos(angles)), graph.constant(np.sin(angles))]


def last_position(x: Value) -> Value:
    return x.op("Gather", -1, axis=1)


def rms_norm(x: Value, w: Weights, epsilon: float) -> Value:
    return x.op("SimplifiedLayerNormalization", w.weight, axis=-1, epsilon=epsilon)


def gated(x: Value, w: Weights) -> Value:
    gate, up = fused(x, w / "gate_proj", w / "up_proj").split(2)
    silu = gate.op("QuickGelu", alpha=1.0, domain=MICROSOFT)
    return linear(silu * up, w / "down_proj", w.precision.fragile)


def fused(x: Value, *parts: Weights) -> Value:
    """Several layers' outputs side by side, from one product."""
    bias = np.concatenate([part["bias"] for part in parts]) if parts[0].has("bias") else None
    return parts[0].precision.bulk(x, np.concatenate([part.weight for part in parts]).T, bias)
