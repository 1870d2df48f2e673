"""The graphs of hift.pt: the pitch predictor, and the network from mel and source to a spectrum."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from ..graphs import fft_tiles, matmul
from ..graphs.graph import GraphFile, Value, join
from ..graphs.layers import FP32, Weights, conv, conv_transposed, linear
from .config import Config

LAST_SLOPE = 0.01


def write_vocoder(folder: Path, w: Weights, config: Config) -> None:
    _write_pitch(folder, replace(w, precision=FP32) / "f0_predictor")  # half precision is known to break it
    # Two graphs, since the second has far more moments and sees less far: it runs on shorter windows.
    with GraphFile(folder / "vocoder_coarse.onnx") as graph:
        x = conv(graph.input("mel", np.float32, "frames", "bins"), w / "conv_pre")
        graph.output("hidden", _mix(_upsample(x, w, config, 0), w, config, 0))
    with GraphFile(folder / "vocoder_fine.onnx") as graph:
        x = _upsample(graph.input("hidden", np.float32, "steps", "channels"), w, config, 1)
        x = _mix(join(x.cut(1, 2), x, axis=0), w, config, 1)
        graph.output("output", conv(x.op("LeakyRelu", alpha=LAST_SLOPE), w / "conv_post"))


def context_frames(w: Weights, config: Config) -> dict[str, int]:
    """For each graph, how many frames to either side can reach a frame's result."""

    def reach(layer: Weights) -> int:
        return int(layer.weight.shape[-1]) // 2

    def resblock(block: Weights, dilations: Sequence[int]) -> int:
        return reach(block / "convs1.0") * (sum(dilations) + len(dilations))

    def stage(number: int, before: int, after: int) -> int:
        """`before` and `after` are in this stage's own moments."""
        source = resblock(w / "source_resblocks" / number, config.source_resblock_dilations[number])
        widest = max(resblock(*branch) for branch in _branches(w, config, number))
        moments = max(before + config.upsample_rates[number], source + window) + widest + after
        return math.ceil(moments / math.prod(config.upsample_rates[: number + 1]))

    window = config.n_fft // config.fft_hop // 2
    return {
        "pitch": sum(map(reach, (w / "f0_predictor.condnet").numbered(step=2))),
        "coarse": stage(0, reach(w / "conv_pre") * config.upsample_rates[0], 0),
        "fine": stage(1, 0, reach(w / "conv_post") + window),
    }


def _upsample(x: Value, w: Weights, config: Config, stage: int) -> Value:
    return conv_transposed(x.op("LeakyRelu", alpha=config.leaky_slope), w / "ups" / stage)


def _mix(x: Value, w: Weights, config: Config, stage: int) -> Value:
    spectrum = x.graph.input("spectrum", np.float32, "moments", "rows")
    source = conv(spectrum, w / "source_downs" / stage, stride=math.prod(config.upsample_rates[stage + 1 :]))
    x = x + _resblock(source, w / "source_resblocks" / stage, config.source_resblock_dilations[stage])
    branches = _branches(w, config, stage)
    return reduce(Value.__add__, (_resblock(x, *branch) for branch in branches)) * (1 / len(branches))


def _write_pitch(folder: Path, w: Weights) -> None:
    with GraphFile(folder / "pitch.onnx") as graph:
        x = graph.input("mel", np.float32, "frames", "bins")
        for layer in (w / "condnet").numbered(step=2):
            x = conv(x, layer).op("Elu")
        graph.output("f0", linear(x, w / "classifier").op("Abs").reshape(-1))


def _branches(w: Weights, config: Config, stage: int) -> list[tuple[Weights, Sequence[int]]]:
    dilations = config.resblock_dilations
    return [(w / "resblocks" / (stage * len(dilations) + n), each) for n, each in enumerate(dilations)]


def _resblock(x: Value, w: Weights, dilations: Sequence[int]) -> Value:
    for n, dilation in enumerate(dilations):
        hidden = _tiled_conv(_snake(x, w / "activations1" / n), w / "convs1" / n, dilation)
        x = x + _tiled_conv(_snake(hidden, w / "activations2" / n), w / "convs2" / n, 1)
    return x


def _snake(x: Value, w: Weights) -> Value:
    sine = (x * w["alpha"]).op("Sin")
    return x + sine * sine * (1 / (w["alpha"] + 1e-9))


def _tiled_conv(x: Value, w: Weights, dilation: int) -> Value:
    weight = w.weight.transpose(2, 1, 0)
    taps, inputs, outputs = weight.shape
    if taps not in fft_tiles.TILES:
        return conv(x, w, dilation=dilation)
    kernel = x.graph.constant(weight) if w.precision is FP32 else matmul.halved(x.graph, weight)
    return fft_tiles.convolve(x, kernel, (taps, inputs, outputs), dilation) + w["bias"]
