"""Time CosyVoice 3's bare float32 arithmetic in onnxruntime, as a real-time factor.

The sum is that model's yardstick F, as in floor.py. The job is a 5 s sentence after a 5 s clip, not streamed,
with 10 guided flow steps.
"""

import json
from collections.abc import Callable

import numpy as np
from floor import MICROSOFT, normal
from floor_qwen3 import GatedGraph

SECONDS, FRAMES = 5, 500
PROMPT_POSITIONS = 174  # 2 markers, 7 + 20 + 20 text tokens and 125 speech tokens
# Channels, columns a second, and the stage's multiply-adds as a count of 7-tap convolutions.
VOCODER_STAGES = ((256, 400, 29.8), (128, 2000, 27.2), (64, 6000, 29.8))


def lm_layer(graph: GatedGraph, x: str) -> str:
    """The matrix products alone: attention is 2% of them."""
    return graph.gated(x, 896, 896, 128, 4864)


def flow_block(graph: GatedGraph, x: str) -> str:
    gain = np.ones(1024, np.float32)
    qkv = graph.linear(*graph.op("LayerNormalization", x, gain), 1024, 3072)
    parts = graph.op("Split", qkv, outputs=3, axis=-1, num_outputs=3)
    mixed = graph.op("MultiHeadAttention", *parts, num_heads=16, domain=MICROSOFT)
    (x,) = graph.op("Add", x, graph.linear(*mixed, 1024, 1024))
    hidden = graph.linear(*graph.op("LayerNormalization", x, gain), 1024, 2048)
    return graph.op("Add", x, graph.linear(*graph.op("FastGelu", hidden, domain=MICROSOFT), 2048, 1024))[0]


def convolution(channels: int) -> Callable[[GatedGraph, str], str]:
    """One 7-tap convolution and its activation."""

    def layer(graph: GatedGraph, x: str) -> str:
        (y,) = graph.op("Conv", x, normal(channels, channels, 7) / 40, pads=[6, 0])
        return graph.op("Add", y, *graph.op("Pow", *graph.op("Sin", y), np.array(2, np.float32)))[0]

    return layer


def one(layer: Callable[[GatedGraph, str], str], depth: int, x: np.ndarray, runs: int) -> float:
    """Seconds for one layer, timed in a stack."""
    graph, y = GatedGraph(), "x"
    for _ in range(depth):
        y = layer(graph, y)
    return graph.seconds(y, x, runs) / depth


if __name__ == "__main__":
    # The output layer is 0.4 of the language model's layers, and the flow's input layers 0.5 of its blocks.
    floor = {
        "lm_prompt": one(lm_layer, 4, normal(1, PROMPT_POSITIONS, 896), 7) * 24 / SECONDS,
        "lm": one(lm_layer, 8, normal(1, 1, 896), 41) * 24.4 * 25,  # too many weights for the cache
        "flow": one(flow_block, 4, normal(2, FRAMES, 1024), 7) * 22.5 * 10 / SECONDS,
        "vocoder": sum(
            count * one(convolution(channels), 4, normal(1, channels, columns), 9)
            for channels, columns, count in VOCODER_STAGES
        ),
    }
    floor["F"] = sum(floor.values())
    print(json.dumps({stage: round(value, 2) for stage, value in floor.items()}))
