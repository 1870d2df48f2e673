import numpy as np
import onnx.parser
from onnx import numpy_helper

from cosyvoice_lite.export.graphs.tiling import tile_convolutions
from cosyvoice_lite.runtime.inference.sessions import make_session
from support.parity import decibels

GRAPH = """
<ir_version: 8, opset_import: ["" : 15]>
convolutions (float[1, 8, time] x) => (float[1, 8, later] y) {
    dilated = Conv<dilations = [3], pads = [9, 9]>(x, w7, bias)
    bent = LeakyRelu(dilated)
    plain = Conv<pads = [2, 2]>(bent, w5)
    short = Conv<pads = [1, 1]>(plain, w3)
    causal = Conv<pads = [4, 0]>(short, w5)
    y = Conv<pads = [2, 2], strides = [2]>(causal, w5)
}
"""


def test_chosen_plain_convolutions_are_rewritten_to_the_same_result():
    random = np.random.default_rng(0)
    model = onnx.parser.parse_model(GRAPH)
    for name, shape in {"w3": (8, 8, 3), "w5": (8, 8, 5), "w7": (8, 8, 7), "bias": 8}.items():
        model.graph.initializer.append(
            numpy_helper.from_array(random.standard_normal(shape, np.float32), name)
        )
    before = make_session(model.SerializeToString(), 1)

    tile_convolutions(model, lambda inputs, taps: taps >= 5)

    assert [node.output[0] for node in model.graph.node if node.op_type == "Conv"] == ["short", "causal", "y"]
    assert "w7" not in {tensor.name for tensor in model.graph.initializer}
    after = make_session(model.SerializeToString(), 1)
    for length in (3, 200):
        feed = {"x": random.standard_normal((1, 8, length), np.float32)}
        assert decibels(before.run(None, feed)[0], after.run(None, feed)[0]) > 100
