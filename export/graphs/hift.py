"""The graphs of a HiFT vocoder: the pitch predictor, and the network from mel and source to a spectrum."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path

import numpy as np

from ...runtime.inference.vocoder import VocoderConfig
from ..checkpoints.hift import Hift
from . import fft_tiles, matmul
from .graph import GraphFile, Value, join
from .layers import FP32, Padding, Weights, conv, conv_repeated, conv_transposed, linear, snake
from .matmul import Floats

LAST_SLOPE = 0.01


def write_vocoder(folder: Path, w: Weights, config: Hift, exact_pitch: bool = True) -> None:
    # The pitch is too delicate for float16.
    product = matmul.float32 if exact_pitch or w.precision is FP32 else matmul.int16_stored
    _write_pitch(folder, w / "f0_predictor", config, product)
    *coarse, fine = range(len(config.upsample_rates))
    # Two graphs, since the second has far more moments and sees less far: it runs on shorter windows.
    with GraphFile(folder / "vocoder_coarse.onnx") as graph:
        mel = graph.input("mel", np.float32, "frames", "bins")
        spectrum = graph.input("spectrum", np.float32, "moments", "rows")
        x = conv(mel, w / "conv_pre", padding=_padding(config, first=True))
        for stage in coarse:
            x = _mix(_upsample(x, w, config, stage), spectrum, w, config, stage)
        graph.output("hidden", x)
    with GraphFile(folder / "vocoder_fine.onnx") as graph:
        x = _upsample(graph.input("hidden", np.float32, "steps", "channels"), w, config, fine)
        spectrum = graph.input("spectrum", np.float32, "moments", "rows")
        x = _mix(join(x.cut(1, 2), x, axis=0), spectrum, w, config, fine).op("LeakyRelu", alpha=LAST_SLOPE)
        graph.output("output", conv(x, w / "conv_post", padding=_padding(config)))


def vocoder_config(tensors: Mapping[str, Floats], config: Hift, sample_rate: int) -> VocoderConfig:
    w = Weights(tensors, FP32)
    mixer = w / "m_source.l_linear"
    return VocoderConfig(
        sample_rate=sample_rate,
        frame_samples=config.frame_samples,
        harmonic_weights=mixer.weight[0].tolist(),
        harmonic_bias=float(mixer["bias"][0]),
        context_frames=_context_frames(w, config),
        **{name: value for name, value in vars(config).items() if name in VocoderConfig.__dataclass_fields__},
    )


def tiled_conv(x: Value, w: Weights, dilation: int = 1, *, causal: bool = False) -> Value:
    weight = w.weight.transpose(2, 1, 0)
    taps, inputs, outputs = weight.shape
    if taps not in fft_tiles.TILES:
        return conv(x, w, dilation=dilation, padding="left" if causal else "both")
    rough = w.precision is not FP32
    kernel = matmul.halved(x.graph, weight) if rough else x.graph.constant(weight)
    return fft_tiles.convolve(x, kernel, (taps, inputs, outputs), dilation, causal, rough=rough) + w["bias"]


def _context_frames(w: Weights, config: Hift) -> dict[str, int | list[int]]:
    """For each graph, how many frames away can reach a frame's result."""
    rates = config.upsample_rates
    window = config.n_fft // config.fft_hop // 2

    def reach(layer: Weights) -> int:
        taps = int(layer.weight.shape[-1])
        return taps - 1 if config.causal else taps // 2

    def resblock(block: Weights, dilations: Sequence[int]) -> int:
        return reach(block / "convs1.0") * (sum(dilations) + len(dilations))

    def through(stages: Sequence[int], before: int, after: int) -> int:
        """`before` is in the moments of the first stage's input, and `after` in the last stage's own."""
        for stage in stages:
            source = resblock(w / "source_resblocks" / stage, config.source_resblock_dilations[stage])
            widest = max(resblock(*branch) for branch in _branches(w, config, stage))
            before = max(before * rates[stage] + reach(w / "ups" / stage), source + window) + widest
        return math.ceil((before + after) / math.prod(rates[: stages[-1] + 1]))

    *coarse, last = range(len(rates))
    first, *later = map(reach, (w / "f0_predictor.condnet").numbered(step=2))
    ahead, fine = reach(w / "conv_pre"), through([last], 0, reach(w / "conv_post") + window)
    if config.causal:  # only the first layers look ahead, and the last transform
        return {"pitch": [sum(later), first], "coarse": [through(coarse, 0, 0), ahead], "fine": [fine, 1]}
    return {"pitch": first + sum(later), "coarse": through(coarse, ahead, 0), "fine": fine}


def _padding(config: Hift, *, first: bool = False) -> Padding:
    return "both" if not config.causal else "right" if first else "left"


def _upsample(x: Value, w: Weights, config: Hift, stage: int) -> Value:
    x, w = x.op("LeakyRelu", alpha=config.leaky_slope), w / "ups" / stage
    return conv_repeated(x, w, config.upsample_rates[stage]) if config.causal else conv_transposed(x, w)


def _mix(x: Value, spectrum: Value, w: Weights, config: Hift, stage: int) -> Value:
    stride = math.prod(config.upsample_rates[stage + 1 :])
    zeros: Padding = (stride - 1, 0) if config.causal else "both"
    source = conv(spectrum, w / "source_downs" / stage, stride=stride, padding=zeros)
    x = x + _resblock(source, w / "source_resblocks" / stage, config.source_resblock_dilations[stage], config)
    branches = _branches(w, config, stage)
    return reduce(Value.__add__, (_resblock(x, *branch, config) for branch in branches)) * (1 / len(branches))


def _write_pitch(folder: Path, w: Weights, config: Hift, product: matmul.MatMul) -> None:
    with GraphFile(folder / "pitch.onnx") as graph:
        x = graph.input("mel", np.float32, "frames", "bins")
        for number, layer in enumerate((w / "condnet").numbered(step=2)):
            x = conv(x, layer, product, padding=_padding(config, first=number == 0)).op("Elu")
        graph.output("f0", linear(x, w / "classifier", matmul.float32).op("Abs").reshape(-1))


def _branches(w: Weights, config: Hift, stage: int) -> list[tuple[Weights, Sequence[int]]]:
    dilations = config.resblock_dilations
    return [(w / "resblocks" / (stage * len(dilations) + n), each) for n, each in enumerate(dilations)]


def _resblock(x: Value, w: Weights, dilations: Sequence[int], config: Hift) -> Value:
    def half(x: Value, which: int, n: int, dilation: int) -> Value:
        alpha = (w / f"activations{which}" / n)["alpha"]
        return tiled_conv(
            snake(x, alpha, alpha, rough=w.precision is not FP32),
            w / f"convs{which}" / n,
            dilation,
            causal=config.causal,
        )

    for n, dilation in enumerate(dilations):
        x = x + half(half(x, 1, n, dilation), 2, n, 1)
    return x
