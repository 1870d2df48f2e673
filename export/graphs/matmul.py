"""The ways to store a weight matrix, (inputs, outputs), and compute `x @ weight + bias`."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .graph import MICROSOFT, Graph, Value

Floats = NDArray[np.float32]
MatMul = Callable[[Value, Floats, Floats | None], Value]

BLOCK = 32  # inputs that share a scale in `int8_blocks`
ROTATED_GROUP = 64  # inputs that `int8_rotated` mixes
TINY = 1e-20  # keeps an all-zero row or column from dividing by zero


def float32(x: Value, weight: Floats, bias: Floats | None) -> Value:
    return _biased(x @ weight, bias)


def float16(x: Value, weight: Floats, bias: Floats | None) -> Value:
    """Half the size on disk; float32 in memory and in arithmetic."""
    return _biased(x @ halved(x.graph, weight), bias)


def int16_stored(x: Value, weight: Floats, bias: Floats | None) -> Value:
    """As small as `float16`, and some 15 dB closer."""
    return _biased(_expanded(x, weight, np.int16), bias)


def int8_stored(x: Value, weight: Floats, bias: Floats | None) -> Value:
    """Float32 arithmetic on weights expanded at each run: for graphs that run once."""
    return _biased(_expanded(x, weight, np.int8), bias)


def int8_tensor(x: Value, weight: Floats, bias: Floats | None) -> Value:
    """Activations share one scale: the quickest, where all rows belong to one sentence."""
    return x.op("DynamicQuantizeMatMul", *quantise(weight), None, bias, domain=MICROSOFT)


def int8_rows(x: Value, weight: Floats, bias: Floats | None) -> Value:
    """Each row has its own scale, so a row's result does not depend on the rest of its batch."""
    # A ReLU's output has no sign, which leaves twice the steps for its size.
    magnitude, steps, zero = (x, 255, 0) if x.name.startswith("Relu") else (x.op("Abs"), 127, 128)
    peak = magnitude.op("ReduceMax", [-1]) + TINY
    step, zero_point = 1 / steps, np.array(zero, np.uint8)
    rounded = (x / peak).op("QuantizeLinear", step, zero_point)
    integers, scale = quantise(weight)
    product = rounded.op("MatMulIntegerToFloat", integers, step, scale, zero_point, domain=MICROSOFT)
    return _biased(product * peak, bias)


def int8_rotated(x: Value, weight: Floats, bias: Floats | None) -> Value:
    """`int8_rows`, after a rotation that spreads each outlier over its neighbours. The weights undo it."""
    inputs, outputs = weight.shape
    group = math.gcd(inputs, ROTATED_GROUP)
    rotation = _hadamard(group // 2 if group == inputs > 1 else group)  # a lone group would round otherwise
    rotated = (x.reshape(-1, len(rotation)) @ rotation).op("Reshape", x.op("Shape"))
    weight = rotation.T @ weight.reshape(-1, len(rotation), outputs)
    return int8_rows(rotated, weight.reshape(inputs, outputs), bias)


def int8_blocks(x: Value, weight: Floats, bias: Floats | None) -> Value:
    """Each row and column has a scale for every block of inputs, so an outlier spoils its own block alone.

    It is slow for many rows, and for any without AVX2 or Arm's dot product.
    """
    inputs, outputs = weight.shape
    blocks = np.pad(weight.T, ((0, 0), (0, -inputs % BLOCK))).reshape(outputs, -1, BLOCK)
    scale = np.abs(blocks).max(axis=-1) / 127 + TINY
    integers = (np.rint(blocks / scale[..., None]) + 128).astype(np.uint8)
    sizes = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK}
    return x.op("MatMulNBits", integers, scale, None, None, bias, accuracy_level=4, domain=MICROSOFT, **sizes)


def quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Integers and a scale for each column, such that no processor saturates on them.

    AVX2 without VNNI adds the u8×s8 products of inputs 2i and 2i+1 in 16 bits. That is exact while each
    such pair of weights sums to at most 128 in size, which is less coarse than seven-bit weights.
    """
    pairs = weight[0:-1:2] + weight[1::2]
    largest = np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0, initial=0))
    scale = (largest / 127 + TINY).astype(np.float32)  # rounding adds at most 1 to a pair
    return np.rint(weight / scale).astype(np.int8), scale


def halved(graph: Graph, weight: Floats) -> Value:
    if np.abs(weight).max() > np.finfo(np.float16).max:
        return graph.constant(weight)
    return graph.constant(weight.astype(np.float16)).cast(np.float32)


def _expanded(x: Value, weight: Floats, stored: type[np.int8 | np.int16]) -> Value:
    scale = np.abs(weight).max(axis=0) / np.iinfo(stored).max + TINY
    integers = x.graph.constant(np.rint(weight / scale).astype(stored))
    return (x @ integers.cast(np.float32)).op("Mul", scale)


def _hadamard(size: int) -> Floats:
    """Orthogonal. Random signs keep an offset that all inputs share from becoming an outlier itself."""
    matrix: NDArray[np.floating] = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.kron(matrix, [[1, 1], [1, -1]])
    signs = np.random.RandomState(0).choice([-1, 1], (size, 1))
    return np.asarray(signs * matrix / math.sqrt(size), np.float32)


def _biased(y: Value, bias: Floats | None) -> Value:
    return y if bias is None else y + bias
