"""Taking the generator out of Kokoro's graph, for `runtime/engines/kokoro/generator.py` to run."""

from pathlib import Path

import numpy as np
from onnx import ModelProto, numpy_helper

from ...runtime.engines.kokoro.generator import (
    BRANCHES,
    DILATIONS,
    HOP,
    N_FFT,
    SPECTRUM_GRAPH,
    STAGES,
    WEIGHTS,
)
from ...runtime.inference.resblocks import PRODUCT_GRAPH, TILES_GRAPH
from ..graphs import passes
from ..graphs.graph import GraphFile, Value, join
from ..graphs.layers import FP32, Weights, conv, conv_transposed
from ..graphs.matmul import Floats

NODES, TENSORS = "/decoder/decoder/generator/", "decoder.decoder.generator."
SLOPE, LAST_SLOPE = 0.1, 0.01


def has_generator(model: ModelProto) -> bool:
    """Whether it has the published names. Any other graph is run whole."""
    return {f"{NODES}{name}" for name in ("LeakyRelu", "STFT", "noise_convs.0/Conv")} <= {
        node.name for node in model.graph.node
    }


def split_generator(model: ModelProto, target: Path) -> ModelProto:
    """Writes the generator's files. Returns what comes before it, whose outputs are `frames` and `source`."""
    inputs = {node.name.removeprefix(NODES): node.input for node in model.graph.node}
    w = Weights(_tensors(model), FP32)
    blocks = [f"noise_res.{n}" for n in range(STAGES)] + [f"resblocks.{n}" for n in range(STAGES * BRANCHES)]
    arrays = {f"{name}.{part}": array for name in blocks for part, array in _resblock(w / name).items()}
    with (target / WEIGHTS).open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    for stage in range(STAGES):
        _write_upsample(target, w, stage)
    _write_windows(target, w)
    _write_products(target)
    source, spectrum = inputs["STFT"][0], inputs["noise_convs.0/Conv"][0]
    transform = passes.cut(model, {"source": source}, {"spectrum": spectrum})
    passes.save_graph(transform, target / f"{SPECTRUM_GRAPH}.onnx")
    others = {output.name: output.name for output in model.graph.output[1:]}
    return passes.cut(model, {}, {"frames": inputs["LeakyRelu"][0], "source": source, **others})


def _tensors(model: ModelProto) -> dict[str, Floats]:
    """By the checkpoint's names, which the convolutions' weights have lost."""
    names = {
        node.input[1]: ".".join([*node.name.removeprefix(NODES).split("/")[:-1], "weight"])
        for node in model.graph.node
        if node.name.startswith(NODES) and node.op_type.startswith("Conv")
    }
    return {
        names.get(tensor.name) or tensor.name.removeprefix(TENSORS): numpy_helper.to_array(tensor)
        for tensor in model.graph.initializer
        if tensor.name in names or tensor.name.startswith(TENSORS)
    }


def _resblock(w: Weights) -> dict[str, Floats]:
    """Each layer's gain and shift are `style @ s + norm`."""
    kernels, styles, norms, pairs = [], [], [], range(len(DILATIONS) // 2)
    for pair, which in ((pair, which) for pair in pairs for which in (1, 2)):
        alpha, fc = w[f"alpha{which}.{pair}"].reshape(-1, 1), w / f"adain{which}" / pair / "fc"
        kernels.append((w / f"convs{which}" / pair).weight.transpose(2, 1, 0) / alpha)
        styles.append(fc.weight.reshape(2, len(alpha), -1) * alpha)
        norms.append((fc["bias"].reshape(2, -1) + np.array([[1], [0]], np.float32)) * alpha.T)
    bias = np.sum([w[f"convs2.{pair}.bias"] for pair in pairs], axis=0)
    return {"kernels": np.array(kernels), "style": np.array(styles), "norm": np.array(norms), "bias": bias}


def _write_upsample(target: Path, w: Weights, stage: int) -> None:
    with GraphFile(target / f"upsample{stage}.onnx") as graph:
        x = graph.input("x", np.float32, "frames", "channels").op("LeakyRelu", alpha=SLOPE)
        spectrum = graph.input("spectrum", np.float32, "moments", "rows")
        x, down = conv_transposed(x, w / "ups" / stage), w / "noise_convs" / stage
        graph.output("upsampled", join(x.cut(1, 2), x, axis=0) if stage == STAGES - 1 else x)
        graph.output("source", conv(spectrum, down, stride=max(1, down.weight.shape[-1] // 2)))


def _write_windows(target: Path, w: Weights) -> None:
    """The last convolution and the inverse transform, with time last: there are few channels."""
    post = w / "conv_post"
    rows, channels, taps = post.weight.shape
    with GraphFile(target / "windows.onnx") as graph:
        x = graph.input("x", np.float32, "moments", "channels").op("LeakyRelu", alpha=LAST_SLOPE)
        by_tap = graph.op("Gemm", post.weight.transpose(2, 0, 1).reshape(-1, channels), x, transB=1)
        by_tap = by_tap.op("Pad", [0, taps // 2] * 2)
        shifted = [
            by_tap.cut(tap * rows, (tap + 1) * rows).cut(tap, x.size() + tap, axis=1) for tap in range(taps)
        ]
        size, phase = (graph.op("Sum", *shifted) + post["bias"][:, None]).split(2, axis=0)
        size, phase = size.op("Exp"), phase.op("Sin")
        inverse = w["istft.stft.weight"][:, 0].T * (N_FFT / HOP)
        graph.output("windows", inverse @ join(size * phase.op("Cos"), size * phase.op("Sin"), axis=0))


def _write_products(target: Path) -> None:
    def inputs(graph: GraphFile, *names: str) -> list[Value]:
        return [graph.input(name, np.float32, f"{name} rows", f"{name} columns") for name in names]

    with GraphFile(target / f"{PRODUCT_GRAPH}.onnx") as graph:
        a, b = inputs(graph, "a", "b")
        graph.output("product", a @ b)
    with GraphFile(target / f"{TILES_GRAPH}.onnx") as graph:
        analyse, tiles, synthesise = inputs(graph, "analyse", "tiles", "synthesise")
        kernel = graph.input("kernel", np.float32, "products", "inputs", "outputs")
        mixed = (analyse @ tiles).reshape(0, -1, kernel.size(1)) @ kernel
        graph.output("result", synthesise @ mixed.reshape(0, -1))
