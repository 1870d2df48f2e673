"""The graphs of flow.pt: the encoder, and the estimator with its time embeddings."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..graphs import matmul
from ..graphs.graph import MICROSOFT, GraphFile, Value, join
from ..graphs.layers import (
    Weights,
    conv,
    conv_transposed,
    embedding,
    group_norm,
    layer_norm,
    linear,
    mish,
    silu,
    sinusoids,
)
from .config import GROUPS
from .encoder import encode


def write_flow_encoder(folder: Path, w: Weights) -> None:
    """The caller stretches time: each frame lies `share` of the way from token `before` to token `after`."""
    with GraphFile(folder / "flow_encoder.onnx") as graph:
        x = embedding(graph, graph.input("tokens", np.int64, "tokens"), w / "input_embedding")
        h = linear(encode(x, w / "encoder", causal=False), w / "encoder_proj", w.precision.exact)
        before, after = (h.take(graph.input(name, np.int64, "frames")) for name in ("before", "after"))
        x = before + (after - before) * graph.input("share", np.float32, "frames", 1)
        *blocks, last = (w / "length_regulator.model").numbered(step=3)
        for number, block in enumerate(blocks):
            x = mish(group_norm(conv(x, block), w / "length_regulator.model" / (3 * number + 1), groups=1))
        graph.output("mu", conv(x, last))
        speaker = graph.input("unit_speaker", np.float32, 1, "size")
        graph.output("speaker", linear(speaker, w / "spk_embed_affine_layer", matmul.float32))


def write_estimator(folder: Path, w: Weights, heads: int) -> None:
    w = w / "decoder.estimator"
    downs, mids, ups = ((w / f"{part}_blocks").numbered() for part in ("down", "mid", "up"))
    mlps = [level / "0.mlp.1" for level in (*downs, *mids, *ups)]
    widths = [len(mlp["bias"]) for mlp in mlps]
    _write_times(folder, w, mlps, max(widths))
    with GraphFile(folder / "estimator.onnx") as graph:
        x = graph.input("inputs", np.float32, "frames", "channels")  # x, mu, s and cond
        rows = graph.input("times", np.float32, "resnets", "width").split(len(widths), axis=0)
        times = (
            row if width == max(widths) else row.cut(0, width, axis=1)
            for row, width in zip(rows, widths, strict=True)
        )
        skips = []
        for down in downs:
            x = _level(x, down, times, heads)
            skips.append(x)
            x = conv(x, down / 2) if down is downs[-1] else conv(x, down / "2.conv", stride=2)
        for mid in mids:
            x = _level(x, mid, times, heads)
        for up in ups:
            skip = skips.pop()
            x = _level(join(x.cut(0, skip.size()), skip), up, times, heads)
            x = conv(x, up / 2) if up is ups[-1] else conv_transposed(x, up / "2.conv")
        graph.output("velocity", conv(_block(x, w / "final_block"), w / "final_proj"))


def _write_times(folder: Path, w: Weights, mlps: list[Weights], width: int) -> None:
    """What each resnet adds at each time: it depends on the schedule alone, so it is computed once."""
    half = (w / "time_mlp.linear_1").weight.shape[1] // 2
    frequencies = (1000 * 10000.0 ** (-np.arange(half) / (half - 1))).astype(np.float32)
    with GraphFile(folder / "estimator_times.onnx") as graph:
        time = sinusoids(graph.input("schedule", np.float32, "steps"), frequencies, interleaved=False)
        time = linear(
            silu(linear(time, w / "time_mlp.linear_1", w.seldom)), w / "time_mlp.linear_2", w.seldom
        )
        shifts = [
            linear(mish(time), mlp, w.seldom).op("Pad", [0, 0, 0, width - len(mlp["bias"])]).reshape(0, 1, -1)
            for mlp in mlps
        ]
        graph.output("times", join(*shifts, axis=1))


def _level(x: Value, w: Weights, times: Iterator[Value], heads: int) -> Value:
    resnet = w / 0
    hidden = _block(x, resnet / "block1") + next(times)
    x = _block(hidden, resnet / "block2", w.precision.fragile) + conv(x, resnet / "res_conv")
    for transformer in (w / 1).numbered():
        x = x + _attention(layer_norm(x, transformer / "norm1"), transformer / "attn1", heads)
        hidden = linear(layer_norm(x, transformer / "norm3"), transformer / "ff.net.0.proj")
        x = x + linear(_gelu(hidden, w), transformer / "ff.net.2", w.precision.fragile)
    return x


def _block(x: Value, w: Weights, product: matmul.MatMul | None = None) -> Value:
    return mish(group_norm(conv(x, w / "block.0", product), w / "block.1", GROUPS))


def _gelu(x: Value, w: Weights) -> Value:
    """The quicker tanh form is within 0.0005 of it, far less than a step of the INT8 that follows."""
    return x.op("FastGelu" if w.precision.fragile is matmul.int8_tensor else "Gelu", domain=MICROSOFT)


def _attention(x: Value, w: Weights, heads: int) -> Value:
    queries, keys, values = (linear(x.op("Unsqueeze", [0]), w / f"to_{name}") for name in "qkv")
    mixed = queries.op("MultiHeadAttention", keys, values, num_heads=heads, domain=MICROSOFT)
    return linear(mixed.op("Squeeze", [0]), w / "to_out.0")
