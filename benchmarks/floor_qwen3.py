"""Time Qwen3-TTS 0.6B's bare float32 arithmetic in onnxruntime, as a real-time factor.

The sum is that model's yardstick F, as in floor.py. It leaves out attention, drawing and the prompt.
"""

import json

import numpy as np
from floor import Graph, normal

RATE = 12.5  # frames a second
CHUNK = 25  # frames decoded at once


class GatedGraph(Graph):
    def gated(self, x: str, width: int, queries: int, keys: int, hidden: int) -> str:
        """A gated transformer block's matrix products."""
        gain = np.ones(width, np.float32)
        qkv = self.linear(*self.op("LayerNormalization", x, gain), width, queries + 2 * keys)
        mixed, _ = self.op("Split", qkv, np.array([queries, 2 * keys]), outputs=2, axis=-1)
        (x,) = self.op("Add", x, self.linear(mixed, queries, width))
        both = self.linear(*self.op("LayerNormalization", x, gain), width, 2 * hidden)
        (y,) = self.op("Mul", *self.op("Split", both, outputs=2, axis=-1, num_outputs=2))
        return self.op("Add", x, self.linear(y, hidden, width))[0]

    def convolution(self, x: str, rows: int, columns: int, taps: int, dilation: int = 1) -> str:
        weight = normal(columns, rows, taps) / np.float32(2 * (rows * taps) ** 0.5)
        return self.op("Conv", x, weight, pads=[(taps - 1) * dilation, 0], dilations=[dilation])[0]

    def snake(self, x: str) -> str:
        (sine,) = self.op("Sin", x)
        return self.op("Add", x, *self.op("Mul", sine, sine))[0]


def layer(graph: GatedGraph) -> float:
    """Seconds for one layer of the talker or the predictor, timed in a stack of 5."""
    y = "x"
    for _ in range(5):
        y = graph.gated(y, 1024, 2048, 1024, 3072)
    return graph.seconds(y, normal(1, 1, 1024), 61) / 5


def decoder(graph: GatedGraph) -> float:
    """Seconds for one chunk."""
    y = graph.linear(graph.linear("x", 3 * 512, 1024), 1024, 512)
    for _ in range(8):
        y = graph.gated(y, 512, 1024, 1024, 1024)
    y = graph.linear(y, 512, 1024)
    for _ in range(2):
        (y,) = graph.op("Reshape", graph.linear(y, 1024, 2048), np.array([1, -1, 1024]))
        y = graph.linear(graph.linear(y, 1024, 4096), 4096, 1024)
    y = graph.convolution(*graph.op("Transpose", y, perm=[0, 2, 1]), 1024, 1536, 7)
    for width, stride in ((768, 8), (384, 5), (192, 4), (96, 3)):
        weight = normal(2 * width, width, 2 * stride) / np.float32(4 * width**0.5)
        (y,) = graph.op("ConvTranspose", graph.snake(y), weight, strides=[stride], pads=[0, stride])
        for dilation in (1, 3, 9):
            branch = graph.convolution(graph.snake(y), width, width, 7, dilation)
            (y,) = graph.op("Add", y, graph.convolution(graph.snake(branch), width, width, 1))
    return graph.seconds(graph.convolution(graph.snake(y), 96, 1, 7), normal(1, CHUNK, 3 * 512), 5)


if __name__ == "__main__":
    one = layer(GatedGraph())
    floor = {
        "talker": one * (28 + 1 / 5) * RATE,  # its head is a fifth of a layer
        "predictor": one * 15 * (5 + 2 / 15) * RATE,  # each of its heads is two fifteenths
        "decoder": decoder(GatedGraph()) / CHUNK * RATE,
    }
    floor["F"] = sum(floor.values())
    print(json.dumps({stage: round(value, 2) for stage, value in floor.items()}))
