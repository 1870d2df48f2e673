"""The layers that the networks share. Activations are (time, channels) throughout."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import numpy as np

from . import matmul
from .graph import Graph, Value, join
from .matmul import Floats, MatMul

EPSILON = 1e-5
ROUNDER = 1.5 * 2**23  # a float32 of this size has no fraction

Padding = Literal["both", "left", "right"] | tuple[int, int]  # or the zeros on each side


@dataclass(frozen=True)
class Precision:
    """How a stage multiplies, by kind of layer."""

    name: str
    bulk: MatMul
    fragile: MatMul  # layers that read a feed-forward's hidden units, where outliers gather first
    exact: MatMul  # layers that all of the signal passes through, and the vocoder's


FP32 = Precision("fp32", matmul.float32, matmul.float32, matmul.float32)


@dataclass(frozen=True)
class Weights:
    """The tensors under a name in a checkpoint file: `(w / "norm1").weight`."""

    tensors: Mapping[str, Floats]
    precision: Precision
    prefix: str = ""

    def __truediv__(self, name: str | int) -> "Weights":
        return replace(self, prefix=f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> Floats:
        return self.tensors[self.prefix + name]

    def has(self, name: str | int) -> bool:
        start = f"{self.prefix}{name}"
        return any(key == start or key.startswith(start + ".") for key in self.tensors)

    def numbered(self, step: int = 1) -> list["Weights"]:
        end = next(index for index in count(0, step) if not self.has(index))
        return [self / index for index in range(0, end, step)]

    @property
    def weight(self) -> Floats:
        return self["weight"]

    @property
    def bias(self) -> Floats | None:
        return self["bias"] if self.has("bias") else None

    @property
    def seldom(self) -> MatMul:
        """For products that are computed once and kept."""
        return matmul.float32 if self.precision is FP32 else matmul.int8_stored


def linear(x: Value, w: Weights, product: MatMul | None = None) -> Value:
    return (product or w.precision.bulk)(x, w.weight.T, w.bias)


def embedding(graph: Graph, tokens: Value, w: Weights) -> Value:
    table = w.weight
    if w.precision is FP32:
        return graph.constant(table).take(tokens)
    scale = np.abs(table).max(axis=1, keepdims=True) / 127 + matmul.TINY
    rows = graph.constant(np.rint(table / scale).astype(np.int8)).take(tokens)
    return rows.cast(np.float32) * graph.constant(scale).take(tokens)


def layer_norm(x: Value, w: Weights, gain: float = 1.0) -> Value:
    return x.op("LayerNormalization", w.weight * gain, w["bias"] * gain, epsilon=EPSILON)


def group_norm(x: Value, w: Weights, groups: int) -> Value:
    """Over time and each group's channels."""
    gain = w.weight
    grouped = x.reshape(1, -1, groups, len(gain) // groups).transpose(0, 2, 1, 3)
    normed = grouped.op("InstanceNormalization", np.ones(groups), np.zeros(groups), epsilon=EPSILON)
    return normed.transpose(0, 2, 1, 3).reshape(-1, len(gain)) * gain + w["bias"]


def conv(
    x: Value,
    w: Weights,
    product: MatMul | None = None,
    *,
    stride: int = 1,
    dilation: int = 1,
    padding: Padding = "both",
) -> Value:
    """Zeros keep the length, over the stride. With all of them on the left it is causal."""
    weight = w.weight
    outputs, inputs, taps = weight.shape
    if taps > 1:
        zeros = (taps - 1) * dilation + 1 - stride
        sides = {"both": ((zeros + 1) // 2, (zeros + 1) // 2), "left": (zeros, 0), "right": (0, zeros)}
        x = _windows(
            x, inputs, taps, sides[padding] if isinstance(padding, str) else padding, stride, dilation
        )
    return (product or w.precision.exact)(x, weight.transpose(2, 1, 0).reshape(-1, outputs), w.bias)


def conv_repeated(x: Value, w: Weights, repeats: int) -> Value:
    """A causal convolution of x with each row repeated. Taps that fall on one row are added up beforehand."""
    weight = w.weight
    outputs, inputs, taps = weight.shape
    behind = -(-(taps - 1) // repeats)
    matrix = np.zeros((behind + 1, inputs, repeats, outputs), np.float32)
    for phase, tap in np.ndindex(repeats, taps):
        matrix[behind + (phase + tap - taps + 1) // repeats, :, phase] += weight[:, :, tap].T
    rows = _windows(x, inputs, behind + 1, (behind, 0))
    y = w.precision.exact(rows, matrix.reshape(-1, repeats * outputs), np.tile(w["bias"], repeats))
    return y.reshape(-1, outputs)


def conv_transposed(x: Value, w: Weights) -> Value:
    """With a kernel of two strides, each pair of neighbouring inputs makes one stride of outputs."""
    weight = w.weight
    inputs, outputs, taps = weight.shape
    stride = taps // 2
    matrix = (
        weight.reshape(inputs, outputs, 2, stride)[:, :, ::-1].transpose(2, 0, 3, 1).reshape(2 * inputs, -1)
    )
    y = w.precision.exact(_windows(x, inputs, 2, (1, 1)), matrix, np.tile(w["bias"], stride))
    return y.reshape(-1, outputs).cut(stride // 2, -(stride // 2))


def _windows(
    x: Value, channels: int, taps: int, zeros: tuple[int, int], stride: int = 1, dilation: int = 1
) -> Value:
    """Each output moment's inputs in one row."""
    moments = (x.size() + (sum(zeros) - (taps - 1) * dilation - 1 + stride)) / stride
    indices = moments.count_up().reshape(-1, 1) * stride + np.arange(taps) * dilation
    return x.op("Pad", [zeros[0], 0, zeros[1], 0]).take(indices).reshape(-1, taps * channels)


def silu(x: Value) -> Value:
    return x * x.op("Sigmoid")


def mish(x: Value) -> Value:
    """x tanh(softplus(x)) by way of one sigmoid, which onnxruntime vectorises."""
    rest = 1.0 - x.op("Sigmoid")
    square = rest * rest
    return x * ((1.0 - square) / (square + 1.0))


def snake(x: Value, alpha: Floats, beta: Floats, *, rough: bool) -> Value:
    """x + sin²(alpha x) / beta. `rough` has the square to 0.001, sooner than onnxruntime's sine."""
    height = 1 / (beta + 1e-9)
    if not rough:
        sine = (x * alpha).op("Sin")
        return x + sine * sine * height
    periods = x * (alpha / np.pi)
    rest = periods - (periods + ROUNDER - ROUNDER)
    square = rest * rest
    shifted = square - 0.507848  # a minimax cubic in the square
    return x + (shifted * shifted + 0.065673) * square * (30.29136 * height)


def sinusoids(positions: Value, frequencies: Floats, *, interleaved: bool) -> Value:
    angles = positions.cast(np.float32).reshape(-1, 1) * frequencies
    sin, cos = angles.op("Sin"), angles.op("Cos")
    return join(sin.reshape(0, 0, 1), cos.reshape(0, 0, 1)).reshape(0, -1) if interleaved else join(sin, cos)
