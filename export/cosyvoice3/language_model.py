"""The graph of llm.pt, and its two tables."""

from pathlib import Path

import numpy as np

from ..graphs.decoder import DecoderShape, decoder, last_position
from ..graphs.graph import GraphFile
from ..graphs.layers import FP32, Weights, linear
from ..graphs.precision import HALF
from ..graphs.tables import write_table
from .config import POSITIONS, Qwen2
from .layout import STACK

TABLE_BLOCKS = 32  # so that converting a table takes little memory beside it


def write_language_model(folder: Path, w: Weights, config: Qwen2) -> None:
    heads = config.heads, config.key_heads, config.head_size
    shape = DecoderShape(*heads, config.rotary_base, config.epsilon, POSITIONS)
    with GraphFile(folder / "lm.onnx") as graph:
        x = graph.input("inputs", np.float32, "batch", "new", config.width)
        hidden = last_position(decoder(x, w / STACK, shape))
        graph.output("logits", linear(hidden, w / "llm_decoder", w.precision.fragile))
    text, speech = {FP32: ("float32",) * 2, HALF: ("float16",) * 2}.get(w.precision, ("int8", "float16"))
    for name, layer, stored in [
        ("text", f"{STACK}.embed_tokens", text),
        ("speech", "speech_embedding", speech),
    ]:
        table = (w / layer).weight
        write_table(folder / f"lm_{name}.npy", np.array_split(table, TABLE_BLOCKS), table.shape, stored)
