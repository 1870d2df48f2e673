"""Time CosyVoice-300M's bare float32 arithmetic in onnxruntime, as a real-time factor.

The sum is the yardstick F: the cost of a plain, fully fused float32 port on this machine, right now.
On 2 AVX2 cores F was 3.1 while the official PyTorch code ran at 10.3, so the official code is about 3.3 F.
"""

import json
import time

import cosyvoice_lite.runtime  # noqa: F401  # first, to turn onnxruntime's telemetry off

# isort: split
import numpy as np
import onnxruntime as ort
from onnx import TensorProto, helper, numpy_helper

RANDOM = np.random.default_rng(0)
MICROSOFT = "com.microsoft"


def normal(*shape: int) -> np.ndarray:
    return RANDOM.standard_normal(shape, dtype=np.float32)


class Graph:
    def __init__(self) -> None:
        self.nodes: list = []
        self.weights: list = []

    def op(self, kind: str, *inputs: str | np.ndarray, outputs: int = 1, **attributes) -> list[str]:
        names = []
        for value in inputs:
            if isinstance(value, np.ndarray):
                self.weights.append(numpy_helper.from_array(value, f"w{len(self.weights)}"))
            names.append(value if isinstance(value, str) else self.weights[-1].name)
        results = [f"v{len(self.nodes)}_{index}" for index in range(outputs)]
        self.nodes.append(helper.make_node(kind, names, results, **attributes))
        return results

    def linear(self, x: str, rows: int, columns: int) -> str:
        return self.op("MatMul", x, normal(rows, columns) / np.float32(rows**0.5))[0]

    def block(self, x: str, width: int, inner: int, hidden: int, heads: int) -> str:
        """A pre-norm transformer block; with no heads, its matrix products alone."""
        gain = np.ones(width, np.float32)
        qkv = self.linear(*self.op("LayerNormalization", x, gain), width, 3 * inner)
        parts = self.op("Split", qkv, outputs=3, axis=-1, num_outputs=3)
        if heads:
            mixed = self.op("MultiHeadAttention", *parts, num_heads=heads, domain=MICROSOFT)
        else:
            mixed = self.op("Sum", *parts)
        (x,) = self.op("Add", x, self.linear(*mixed, inner, width))
        y = self.linear(*self.op("LayerNormalization", x, gain), width, hidden)
        return self.op("Add", x, self.linear(*self.op("Gelu", y, domain=MICROSOFT), hidden, width))[0]

    def seconds(self, result: str, x: np.ndarray, runs: int) -> float:
        given = helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)
        wanted = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "floor", [given], [wanted], self.weights)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        options = ort.SessionOptions()
        options.intra_op_num_threads = 2
        session = ort.InferenceSession(model.SerializeToString(), options)
        times = []
        for _ in range(runs + 1):
            start = time.perf_counter()
            session.run(None, {"x": x})
            times.append(time.perf_counter() - start)
        return float(np.median(times[1:]))


def blocks(x: np.ndarray, inner: int, hidden: int, heads: int, runs: int) -> float:
    """Seconds for one block, timed in a stack of 14."""
    graph, y = Graph(), "x"
    for _ in range(14):
        y = graph.block(y, x.shape[-1], inner, hidden, heads)
    return graph.seconds(y, x, runs) / 14


def convolution(channels: int, samples: int) -> float:
    """Seconds for one 7-tap convolution and its activation."""
    graph, y = Graph(), "x"
    for _ in range(4):
        (y,) = graph.op("Conv", y, normal(channels, channels, 7) / 40, pads=[3, 3])
        (y,) = graph.op("Add", y, *graph.op("Pow", *graph.op("Sin", y), np.array(2, np.float32)))
    return graph.seconds(y, normal(1, channels, samples), 9) / 4


if __name__ == "__main__":
    half_rate, full_rate = (blocks(normal(2, n, 256), 512, 1024, 8, 7) for n in (215, 430))
    floor = {
        "lm": blocks(normal(1, 1, 1024), 1024, 4096, 0, 41) * 14 * 50,
        "flow": (56 * half_rate + 8 * full_rate) * 10 / 5,  # 10 guided steps over 5 s
        "vocoder": 24 * convolution(256, 689) + 27.4 * convolution(128, 5512),
    }
    floor["F"] = sum(floor.values())
    print(json.dumps({stage: round(value, 2) for stage, value in floor.items()}))
