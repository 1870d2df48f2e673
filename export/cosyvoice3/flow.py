"""The graphs of flow.pt, and tables of the noise and of all that depends on time alone."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from ...runtime.engines.cosyvoice3.config import MAX_STEPS
from ...runtime.engines.cosyvoice3.enrolment import MEL_BINS
from ...runtime.inference.solver import schedule
from ..graphs import matmul
from ..graphs.graph import MICROSOFT, Graph, GraphFile, Value, join
from ..graphs.layers import FP32, Weights, conv, embedding, linear, mish
from ..graphs.matmul import Floats
from ..graphs.tables import write_table
from .config import CheckpointConfig
from .layout import POSITION_GROUPS, POSITION_TAPS, TIME_SIZE

EPSILON = 1e-6
NOISE_FRAMES = 15_000
TIMES = sorted({float(time) for steps in range(1, MAX_STEPS + 1) for time in schedule(steps)[:-1]})


def write_flow(folder: Path, w: Weights, config: CheckpointConfig) -> None:
    _write_encoder(folder, replace(w, precision=FP32))
    _write_estimator(folder, w / "decoder.estimator", config)
    table = _modulations(w / "decoder.estimator")
    stored = "float32" if w.precision is FP32 else "float16"
    write_table(folder / "flow_modulations.npy", [table], table.shape, stored)
    write_table(folder / "flow_noise.npy", [noise := official_noise()], noise.shape, "float32")


def official_noise() -> Floats:
    """What torch.randn(80, 15000) draws from seed 0, transposed: Box-Muller on groups of 16 uniform draws."""
    bits = np.random.RandomState(0).randint(0, 2**32, MEL_BINS * NOISE_FRAMES, dtype=np.uint32)
    first, second = ((bits & 0xFFFFFF) / 2**24).reshape(-1, 2, 8).swapaxes(0, 1)
    pairs = np.sqrt(-2 * np.log(1 - first)) * [np.cos(2 * np.pi * second), np.sin(2 * np.pi * second)]
    return np.asarray(pairs.swapaxes(0, 1).reshape(MEL_BINS, -1).T, np.float32)


class States:
    """The graph's inputs and outputs for what later frames need of earlier ones."""

    def __init__(self, graph: Graph, width: int, dtype: type[np.floating]) -> None:
        self._graph, self._width, self._dtype = graph, width, dtype
        self._numbers, self._kept = count(), graph.input("kept", np.int64, 1)
        self.new: list[Value] = []

    def past(self, new: Value) -> Value:
        """What earlier frames had in the place of `new`, as it was stored."""
        self.new.append(new.cut(0, self._kept).cast(self._dtype))
        return self._graph.input(f"past{next(self._numbers)}", self._dtype, "past", self._width)


def _write_encoder(folder: Path, w: Weights) -> None:
    with GraphFile(folder / "flow_encoder.onnx") as graph:
        x = embedding(graph, graph.input("tokens", np.int64, "tokens"), w / "input_embedding")
        ahead = conv(x, w / "pre_lookahead_layer.conv1", padding="right").op("LeakyRelu", alpha=0.01)
        graph.output("mu", x + conv(ahead, w / "pre_lookahead_layer.conv2", padding="left"))
        unit = graph.input("speaker", np.float32, 1, "size").op("LpNormalization")
        graph.output("projected_speaker", linear(unit, w / "spk_embed_affine_layer"))


def _write_estimator(folder: Path, w: Weights, config: CheckpointConfig) -> None:
    """Every new frame sees all past and all new ones. The runtime makes the mask, by a block at a time."""
    width, blocks = config.flow_width, (w / "transformer_blocks").numbered()
    dtype = np.float32 if w.precision is FP32 else np.float16
    with GraphFile(folder / "estimator.onnx") as graph:
        x = graph.input("inputs", np.float32, "frames", 4 * MEL_BINS)
        rows = iter(graph.input("modulation", np.float32, "rows").split(6 * len(blocks) + 2))
        states = States(graph, width, dtype)
        h = position = linear(x, w / "input_embed.proj", matmul.float32)
        for name in ("conv1.0", "conv2.0"):
            past = states.past(position)
            position = mish(_grouped_conv(past, position, w / "input_embed.conv_pos_embed" / name))
        places = (x.size().count_up() + past.size()).cast(np.float32).reshape(-1, 1)
        angles = places * w["rotary_embed.inv_freq"]
        h = h + position
        for block in blocks:
            h = h + _attention(_modulated(h, rows), block / "attn", config, states, angles) * next(rows)
            hidden = linear(_modulated(h, rows), block / "ff.ff.0.0").op("FastGelu", domain=MICROSOFT)
            h = h + linear(hidden, block / "ff.ff.2", w.precision.fragile) * next(rows)
        graph.output("velocity", linear(_modulated(h, rows), w / "proj_out", matmul.float32))
        for number, state in enumerate(states.new):
            graph.output(f"state{number}", state, dtype)


def _modulated(h: Value, rows: Iterator[Value]) -> Value:
    """Not fused with the sum before it: SkipLayerNormalization takes six times as long."""
    shift, scale = next(rows), next(rows)
    return h.op("LayerNormalization", scale, shift, epsilon=EPSILON)


def _grouped_conv(past: Value, x: Value, w: Weights) -> Value:
    behind = POSITION_TAPS - 1
    history = past.cut(-behind).cast(np.float32).op("Pad", [behind, 0, 0, 0]).cut(-behind)
    columns = join(history, x, axis=0).transpose(1, 0).op("Unsqueeze", [0])
    return columns.op("Conv", w.weight, w.bias, group=POSITION_GROUPS).op("Squeeze", [0]).transpose(1, 0)


def _attention(x: Value, w: Weights, config: CheckpointConfig, states: States, angles: Value) -> Value:
    def turned(y: Value) -> Value:
        """Only the first head has positions."""
        return y.op("Unsqueeze", [0]).op(
            "RotaryEmbedding",
            [0],
            angles.op("Cos"),
            angles.op("Sin"),
            num_heads=1,
            rotary_embedding_dim=config.flow_head_size,
            interleaved=1,
            domain=MICROSOFT,
        )

    def after_past(new: Value) -> Value:
        return join(states.past(new).cast(np.float32), new, axis=0).op("Unsqueeze", [0])

    queries, keys, values = (linear(x, w / f"to_{name}") for name in "qkv")
    keys, values = after_past(turned(keys).op("Squeeze", [0])), after_past(values)
    mixed = turned(queries).op(
        "MultiHeadAttention", keys, values, num_heads=config.flow_heads, domain=MICROSOFT
    )
    return linear(mixed.op("Squeeze", [0]), w / "to_out.0")


def _modulations(w: Weights) -> Floats:
    """For each of TIMES, the shifts, scales (with their 1) and gates in the order that the estimator uses."""

    def layer(x: Floats, w: Weights) -> Floats:
        return np.asarray(x @ w.weight.T + w["bias"], np.float32)

    half = TIME_SIZE // 2
    angles = np.outer(TIMES, 1000 * 10000.0 ** (-np.arange(half) / (half - 1)))
    time = np.hstack([np.sin(angles), np.cos(angles)])
    for number in (0, 2):
        time = layer(time, w / "time_embed.time_mlp" / number)
        time = time * (1 + np.tanh(time / 2)) / 2  # SiLU
    rows = []
    for block in (w / "transformer_blocks").numbered():
        shift1, scale1, gate1, shift2, scale2, gate2 = np.hsplit(layer(time, block / "attn_norm.linear"), 6)
        rows += [shift1, 1 + scale1, gate1, shift2, 1 + scale2, gate2]
    scale, shift = np.hsplit(layer(time, w / "norm_out.linear"), 2)
    return np.hstack([*rows, shift, 1 + scale])
