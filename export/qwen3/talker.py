"""The talker's graph, and the tables of its inputs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...runtime.errors import BadInput
from ...runtime.messages import Message, Progress
from ..checkpoints.safetensors import Safetensors
from ..graphs.decoder import DecoderShape, decoder, last_position
from ..graphs.graph import GraphFile
from ..graphs.layers import Weights, linear
from ..graphs.matmul import Floats
from ..graphs.tables import write_table
from .checkpoint import TEXT_EMBEDDING

ROWS_AT_ONCE = 4096


def write_talker(folder: Path, w: Weights, shape: DecoderShape) -> None:
    with GraphFile(folder / "talker.onnx") as graph:
        x = graph.input("inputs", np.float32, "batch", "new", len((w / "model.norm").weight))
        hidden = last_position(decoder(x, w / "model", shape))
        logits = linear(hidden, w / "codec_head", w.precision.fragile)
        graph.output("hidden", hidden)
        graph.output("logits", logits)


def write_text_table(folder: Path, tensors: Safetensors, stored: str, progress: Progress) -> None:
    """The projection of a token's embedding depends on the token alone, so it is done here, once."""
    count = tensors.shapes[TEXT_EMBEDDING][0]
    first, first_bias, second, second_bias = (
        tensors[f"talker.text_projection.linear_fc{n}.{part}"] for n in (1, 2) for part in ("weight", "bias")
    )

    def projected() -> Iterator[Floats]:
        for start in range(0, count, ROWS_AT_ONCE):
            progress(Message("projecting"), start // ROWS_AT_ONCE, -(-count // ROWS_AT_ONCE))
            rows = tensors.rows(TEXT_EMBEDDING, start, start + ROWS_AT_ONCE)
            if not np.isfinite(rows).all():
                raise BadInput("not_finite", path=tensors.path, name=TEXT_EMBEDDING)
            x = rows @ first.T + first_bias
            yield (x * (1 + np.tanh(x / 2)) / 2) @ second.T + second_bias  # SiLU, which cannot overflow so

    write_table(folder / "text.npy", projected(), (count, len(second)), stored)


def code_embeddings(w: Weights) -> Iterator[Floats]:
    """Each codebook's table. The first also has the tags, languages and speakers."""
    yield (w / "model.codec_embedding").weight
    yield from (table.weight for table in (w / "code_predictor.model.codec_embedding").numbered())


def write_code_table(folder: Path, w: Weights, stored: str) -> None:
    rows = sum(map(len, code_embeddings(w)))
    write_table(folder / "codes.npy", code_embeddings(w), (rows, len((w / "model.norm").weight)), stored)
