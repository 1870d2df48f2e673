"""The graphs of hift.pt: the pitch predictor, and the network from mel and source to a spectrum."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from .. import fft_tiles, products
from ..graph import Graph, Value, join
from .config import Config
from .layers import FP32, Weights, conv, conv_transposed, linear

TILES = {3: 8, 7: 16, 11: 32}  # FFT size by taps
LAST_SLOPE = 0.01


def write_vocoder(folder: Path, w: Weights, config: Config) -> None:
    _write_pitch(folder, replace(w, precision=FP32) / "f0_predictor")  # half precision is known to break it
    with Graph(folder / "vocoder.onnx") as graph:
        x = conv(graph.input("mel", np.float32, "frames", "bins"), w / "conv_pre")
        spectrum = graph.input("spectrum", np.float32, "moments", "rows")
        # The last stage costs most and sees least far, so it is run on these frames alone.
        start, end = (graph.input(name, np.int64, 1) for name in ("start", "end"))
        rates = config.upsample_rates
        for stage, rate in enumerate(rates):
            last = stage == len(rates) - 1
            if last:
                moments = math.prod(rates)
                x = x.cut(start * (moments // rate), end * (moments // rate))
                spectrum = spectrum.cut(start * moments, end * moments + 1)
            x = conv_transposed(x.op("LeakyRelu", alpha=config.leaky_slope), w / "ups" / stage)
            x = join(x.cut(1, 2), x, axis=0) if last else x
            source = conv(spectrum, w / "source_downs" / stage, stride=math.prod(rates[stage + 1 :]))
            x = x + _resblock(source, w / "source_resblocks" / stage, config.source_resblock_dilations[stage])
            branches = [_resblock(x, *branch) for branch in _branches(w, config, stage)]
            x = reduce(Value.__add__, branches) * (1 / len(branches))
        graph.output("output", conv(x.op("LeakyRelu", alpha=LAST_SLOPE), w / "conv_post"))


def context_frames(w: Weights, config: Config) -> dict[str, int]:
    """How many frames to either side can reach a frame's result."""
    rates = config.upsample_rates

    def taps(layer: Weights) -> int:
        return int(layer.weight.shape[-1])

    def resblock(block: Weights, dilations: Sequence[int]) -> int:
        return taps(block / "convs1.0") // 2 * (sum(dilations) + len(dilations))

    def through(stage: int, reach: float) -> float:
        moments = math.prod(rates[: stage + 1])
        source = resblock(w / "source_resblocks" / stage, config.source_resblock_dilations[stage]) + 2
        widest = max(resblock(*branch) for branch in _branches(w, config, stage))
        return max(reach + rates[stage] / moments, source / moments) + widest / moments

    early = reduce(
        lambda reach, stage: through(stage, reach), range(len(rates) - 1), taps(w / "conv_pre") / 2
    )
    ending = (taps(w / "conv_post") // 2 + config.n_fft // config.fft_hop // 2) / math.prod(rates)
    return {
        "pitch": sum(taps(layer) // 2 for layer in (w / "f0_predictor.condnet").numbered(step=2)),
        "early": math.ceil(early),
        "last": math.ceil(through(len(rates) - 1, 0) + ending),
    }


def _write_pitch(folder: Path, w: Weights) -> None:
    with Graph(folder / "pitch.onnx") as graph:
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
    if taps not in TILES:
        return conv(x, w, dilation=dilation)
    kernel = x.graph.constant(weight) if w.precision is FP32 else products.halved(x.graph, weight)
    return fft_tiles.convolve(x, kernel, (taps, inputs, outputs), dilation, TILES[taps]) + w["bias"]
