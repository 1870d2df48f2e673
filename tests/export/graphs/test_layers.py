"""The causal layers, against torch."""

import numpy as np
import pytest

from cosyvoice_lite.export.graphs.graph import GraphFile
from cosyvoice_lite.export.graphs.hift import tiled_conv
from cosyvoice_lite.export.graphs.layers import FP32, Weights, conv, conv_repeated
from cosyvoice_lite.runtime.inference.sessions import Sessions


@pytest.mark.parametrize(
    ("layer", "taps", "repeats", "zeros", "options"),
    [
        (lambda x, w: conv(x, w, padding="right"), 4, 1, (0, 3), {}),
        (lambda x, w: conv(x, w, padding=(2, 0), stride=3), 6, 1, (2, 0), {"stride": 3}),
        (lambda x, w: conv_repeated(x, w, 5), 11, 5, (10, 0), {}),
        (lambda x, w: conv_repeated(x, w, 8), 16, 8, (15, 0), {}),
        (lambda x, w: tiled_conv(x, w, 3, causal=True), 7, 1, (18, 0), {"dilation": 3}),
        (lambda x, w: tiled_conv(x, w, 3, causal=True), 9, 1, (24, 0), {"dilation": 3}),
    ],
)
def test_convolutions_are_torchs(tmp_path, layer, taps, repeats, zeros, options):
    import torch

    random = np.random.default_rng(0)
    x, weight, bias = (random.standard_normal(shape, np.float32) for shape in [(61, 3), (5, 3, taps), 5])
    with GraphFile(tmp_path / "layer.onnx") as graph:
        weights = Weights({"weight": weight, "bias": bias}, FP32)
        graph.output("y", layer(graph.input("x", np.float32, "time", 3), weights))
    padded = np.pad(x.repeat(repeats, axis=0).T, ((0, 0), zeros))
    expected = torch.conv1d(*map(torch.from_numpy, (padded, weight, bias)), **options)
    np.testing.assert_allclose(Sessions(tmp_path, 1).run("layer", x=x)[0], expected.T, atol=1e-4)
