"""Causal layers over (time, channels) that carry their last inputs from one run to the next."""

import numpy as np
from numpy.typing import NDArray

from ...runtime.engines.qwen3.codec import STATE
from ..graphs.graph import MICROSOFT, Graph, Value, join
from ..graphs.layers import Weights
from ..graphs.matmul import TINY, Floats, MatMul, quantise

ZERO_POINT = np.array(128, np.uint8)


def state(graph: Graph, name: str, *shape: int) -> Value:
    """An input that is zeros at first. `carry` gives its next value; both are matched by their order."""
    return graph.input(STATE + name.rstrip("."), np.float32, *shape)


def carry(old: Value, new: Value) -> None:
    new.graph.output(f"next.{old.name}", new)


def after_context(x: Value, name: str, shape: tuple[int, ...], axis: int = 0) -> Value:
    """`x` behind the last of what came before it, which has this `shape`."""
    context = state(x.graph, name, *shape)
    whole = join(context, x, axis=axis)
    carry(context, whole.cut(-shape[axis], axis=axis))
    return whole


def int8_frames(
    x: Value, weight: Floats, bias: Floats | None, windows: NDArray[np.int64] | None = None
) -> Value:
    """On (frames, rows, inputs), with a scale for each frame, so that where a chunk ends changes nothing.

    Each row of `windows` names rows of a frame to lay side by side. They are copied once they are bytes.
    """
    flat = x.reshape(0, -1)
    step = flat.op("ReduceMax", [1]).op("Max", flat.op("ReduceMin", [1]).op("Neg")).reshape(-1) / 127.0 + TINY
    rounded = x.op("QuantizeLinear", step, x.graph.op("Expand", ZERO_POINT, x.size()), axis=0)
    if windows is not None:
        rounded = rounded.op("Gather", windows, axis=1).reshape(0, 0, -1)
    integers, scale = quantise(weight)
    y = rounded.op("MatMulIntegerToFloat", integers, 1.0, scale, ZERO_POINT, domain=MICROSOFT)
    y *= step.reshape(-1, 1, 1)
    return y if bias is None else y + bias


def conv(x: Value, w: Weights, product: MatMul, rate: int, dilation: int = 1) -> Value:
    """`rate` is the rows of `x` in a frame."""
    return _convolve(x, w.prefix, w.weight.transpose(2, 1, 0), w["bias"], product, rate, dilation)


def conv_transposed(x: Value, w: Weights, product: MatMul, rate: int, stride: int) -> Value:
    """Each input makes a stride of outputs, and with a longer kernel has a part in the next stride too."""
    inputs, outputs, _ = (weight := w.weight).shape
    taps = weight.reshape(inputs, outputs, -1, stride)[:, :, ::-1].transpose(2, 0, 3, 1)
    taps = taps.reshape(-1, inputs, stride * outputs)
    return _convolve(x, w.prefix, taps, np.tile(w["bias"], stride), product, rate).reshape(-1, outputs)


def conv_depthwise(x: Value, w: Weights) -> Value:
    taps = w.weight[:, 0].T
    whole = after_context(x, w.prefix, (len(taps) - 1, taps.shape[1]))
    return _shifted_sum([whole * tap for tap in taps]) + w["bias"]


def conv_to_mono(x: Value, w: Weights) -> Value:
    """In float32. With one output, it is cheaper to shift the products than the inputs."""
    channels, taps = w.weight[0].shape
    products = (after_context(x, w.prefix, (taps - 1, channels)) @ w.weight[0]).transpose(1, 0)
    return _shifted_sum([products.take(tap) for tap in range(taps)]) + w["bias"]


def _shifted_sum(terms: list[Value]) -> Value:
    total = terms[-1].cut(len(terms) - 1)
    for tap, term in enumerate(terms[:-1]):
        total += term.cut(tap, tap + 1 - len(terms))
    return total


def _convolve(
    x: Value, name: str, taps: Floats, bias: Floats, product: MatMul, rate: int, dilation: int = 1
) -> Value:
    count, inputs, outputs = taps.shape
    matrix, context = taps.reshape(-1, outputs), (count - 1) * dilation
    if not context:
        return product(x.reshape(-1, rate, inputs), matrix, bias).reshape(-1, outputs)
    starts = (x.size() / rate).count_up().reshape(-1, 1) * rate
    frames = after_context(x, name, (context, inputs)).take(starts + np.arange(rate + context))
    windows = np.arange(rate)[:, None] + np.arange(count) * dilation
    if product is int8_frames:
        return int8_frames(frames, matrix, bias, windows).reshape(-1, outputs)
    return product(frames.op("Gather", windows, axis=1).reshape(-1, count * inputs), matrix, bias)
