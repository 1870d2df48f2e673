"""The relative-position transformer that the text encoder, language model and flow encoder share."""

from collections.abc import Callable

import numpy as np

from ..graphs.graph import Value, join
from ..graphs.layers import Weights, layer_norm, linear, silu, sinusoids
from ..graphs.matmul import MatMul

Attention = Callable[[Value, Weights, int], Value]  # (normed input, weights, layer number)


def stack(x: Value, w: Weights, attention: Attention, *, language_model: bool = False) -> Value:
    norms = ("norm1", "norm2") if language_model else ("norm_mha", "norm_ff")
    entry = w / "embed.out"
    x = layer_norm(linear(x, entry / 0, w.precision.fragile), entry / 1, gain=len((entry / 1).weight) ** 0.5)
    x = x.op("Relu") if language_model else x
    for number, layer in enumerate((w / "encoders").numbered()):
        mixed = attention(layer_norm(x, layer / norms[0]), layer / "self_attn", number)
        x = x + linear(mixed, layer / "self_attn.linear_out")
        hidden = linear(layer_norm(x, layer / norms[1]), layer / "feed_forward.w_1")
        hidden = hidden.op("Relu") if language_model else silu(hidden)
        x = x + linear(hidden, layer / "feed_forward.w_2", w.precision.fragile)
    return layer_norm(x, w / "after_norm")


def project(x: Value, w: Weights) -> tuple[Value, Value, Value, Value]:
    """The queries for keys and for positions, both scaled already; the keys; the values."""
    q, k, v = w / "linear_q", w / "linear_k", w / "linear_v"
    for_keys, for_positions = w["pos_bias_u"], w["pos_bias_v"]
    scale = np.float32(for_keys.shape[1] ** -0.5)
    weight = np.concatenate([q.weight * scale, k.weight, v.weight]).T
    bias = np.concatenate([(q["bias"] + for_keys.ravel()) * scale, k["bias"], v["bias"]])
    queries, keys, values = w.precision.bulk(x, weight, bias).split(3)
    return queries, queries + (for_positions - for_keys).ravel() * scale, keys, values


def positions(distances: Value, w: Weights, product: MatMul | None = None) -> Value:
    """p for each distance from a key to its query."""
    width = w["pos_bias_u"].size
    frequencies = (10000.0 ** (-np.arange(0, width, 2) / width)).astype(np.float32)
    return linear(sinusoids(distances, frequencies, interleaved=True), w / "linear_pos", product)


def encode(x: Value, w: Weights, *, causal: bool) -> Value:
    """A whole sequence at once."""
    length = x.size()
    distance = length.count_up().reshape(-1, 1) - length.count_up()
    if causal:
        distances, columns = length.count_up(), distance.op("Abs")
        barred = x.graph.op("Where", distance.op("Less", 0), -np.inf, 0.0)
    else:
        distances, columns = (length * 2 - 1).count_up() - (length - 1), distance + (length - 1)

    def head(for_keys: Value, for_positions: Value, keys: Value, values: Value, p: Value) -> Value:
        by_distance = for_positions.op("Gemm", p, transB=1).op("GatherElements", columns, axis=1)
        scores = for_keys.op("Gemm", keys, by_distance, transB=1)
        return (scores + barred if causal else scores).op("Softmax") @ values

    def attention(x: Value, w: Weights, _: int) -> Value:
        # A head at a time: together, the scores of 30 seconds of speech would take hundreds of megabytes.
        parts = [each.split(len(w["pos_bias_u"])) for each in (*project(x, w), positions(distances, w))]
        return join(*(head(*own) for own in zip(*parts, strict=True)))

    return stack(x, w, attention)
