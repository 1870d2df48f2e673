"""The codec's decoder: frames of codes and its state in; its next state and the samples out."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..graphs.decoder import gated, rms_norm
from ..graphs.graph import GraphFile, Value
from ..graphs.layers import FP32, Weights, linear, snake
from ..graphs.matmul import MatMul, float32
from .attention import BARRED, codebook, heads
from .causal import after_context, carry, conv, conv_depthwise, conv_to_mono, conv_transposed, state
from .config import CodecStack

DILATIONS = (1, 3, 9)
EARLY_BLOCKS = 2  # of the four; noise in the later ones is nearer to the ear
CONVNEXT_EPSILON = 1e-6


def write_codec(folder: Path, w: Weights, stack: CodecStack, codebooks: int) -> None:
    """`fragile` multiplies the early blocks' residual units, `exact` the late blocks, and `bulk` the rest.

    The small layers that all of the signal passes through stay in float32: the snakes magnify errors.
    """
    precision = w.precision
    with GraphFile(folder / "codec.onnx") as graph:
        codes = graph.input("codes", np.int64, "frames", codebooks)
        x = _dequantise(codes.cut(0, 1, axis=1), w / "quantizer.rvq_first")
        x += _dequantise(codes.cut(1, axis=1), w / "quantizer.rvq_rest")
        x, rate = conv(x, w / "pre_conv.conv", float32, 1), 1
        all_bulk = replace(w, precision=replace(precision, fragile=precision.bulk))
        x = _transformer(x, all_bulk / "pre_transformer", stack)
        for stage in (w / "upsample").numbered():
            stride = (stage / "0.conv").weight.shape[2]
            x, rate = conv_transposed(x, stage / "0.conv", float32, rate, stride), rate * stride
            x += _convnext(x, stage / 1)
        first, *blocks, last_snake, last = (w / "decoder").numbered()
        x = conv(x, first / "conv", precision.bulk, rate)
        for number, block in enumerate(blocks):
            early, late = (precision.bulk, precision.fragile), (precision.exact, precision.exact)
            x, rate = _block(x, block / "block", rate, *(early if number < EARLY_BLOCKS else late))
        graph.output("wave", conv_to_mono(_snake(x, last_snake), last / "conv").op("Clip", -1.0, 1.0))


def _dequantise(codes: Value, w: Weights) -> Value:
    books = [codebook(layer / "_codebook", "embedding_sum") for layer in (w / "vq.layers").numbered()]
    table = np.concatenate(books)
    halves = w.precision is not FP32 and np.abs(table).max() <= np.finfo(np.float16).max
    stored = codes.graph.constant(table.astype(np.float16) if halves else table)
    rows = stored.take(codes + np.arange(len(books)) * len(books[0])).cast(np.float32)
    first, *others = (rows.op("Gather", number, axis=1) for number in range(len(books)))
    return float32(sum(others, first), (w / "output_proj").weight[..., 0].T, None)


def _transformer(x: Value, w: Weights, stack: CodecStack) -> Value:
    shape, window = stack.shape(), stack.window
    done = state(x.graph, "position", 1)
    carry(done, done + x.size().cast(np.float32))
    steps = x.size().count_up()
    positions = done + steps.cast(np.float32)
    # Each position gets a copy of its own window, so that its arithmetic is the same in any chunk.
    windows = steps.reshape(-1, 1) + np.arange(window)
    too_early = (done + windows.cast(np.float32)).op("Less", window - 1.0)
    mask = too_early.op("Where", BARRED, 0.0).reshape(0, 1, window)

    def attention(x: Value, w: Weights) -> Value:
        queries, keys, values = heads(x, w, positions, shape)
        context = (shape.heads, window - 1, shape.head_size)
        keys, values = (
            after_context(new, w.prefix + name, context, axis=1).op("Gather", windows, axis=1)
            for name, new in (("keys", keys), ("values", values))
        )
        scores = (keys @ queries.op("Unsqueeze", [3])).reshape(0, 0, 1, window)
        mixed = (scores + mask).op("Softmax") @ values
        return linear(mixed.transpose(1, 0, 2, 3).reshape(0, -1), w / "o_proj")

    x = linear(x, w / "input_proj", float32)
    for layer in (w / "layers").numbered():
        normed = rms_norm(x, layer / "input_layernorm", shape.epsilon)
        x += attention(normed, layer / "self_attn") * layer["self_attn_layer_scale.scale"]
        normed = rms_norm(x, layer / "post_attention_layernorm", shape.epsilon)
        x += gated(normed, layer / "mlp") * layer["mlp_layer_scale.scale"]
    return linear(rms_norm(x, w / "norm", shape.epsilon), w / "output_proj", float32)


def _convnext(x: Value, w: Weights) -> Value:
    x = conv_depthwise(x, w / "dwconv.conv")
    x = x.op("LayerNormalization", w["norm.weight"], w["norm.bias"], epsilon=CONVNEXT_EPSILON)
    return linear(linear(x, w / "pwconv1").op("Gelu"), w / "pwconv2") * w["gamma"]


def _block(x: Value, w: Weights, rate: int, upsampling: MatMul, product: MatMul) -> tuple[Value, int]:
    activation, upsample, *units = w.numbered()
    stride = (upsample / "conv").weight.shape[2] // 2
    x, rate = (
        conv_transposed(_snake(x, activation), upsample / "conv", upsampling, rate, stride),
        rate * stride,
    )
    for unit, dilation in zip(units, DILATIONS, strict=True):
        y = conv(_snake(x, unit / "act1"), unit / "conv1.conv", product, rate, dilation)
        x += conv(_snake(y, unit / "act2"), unit / "conv2.conv", product, rate)
    return x, rate


def _snake(x: Value, w: Weights) -> Value:
    return snake(x, np.exp(w["alpha"]), np.exp(w["beta"]), rough=w.precision is not FP32)
