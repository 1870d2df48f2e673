"""The code predictor's graph: all of a frame's passes and draws in one run, with no Python between them."""

from functools import partial
from pathlib import Path

import numpy as np

from ..graphs.decoder import DecoderShape, decoder, last_position
from ..graphs.graph import GraphFile, Operand, Value, join
from ..graphs.layers import Weights, embedding, linear
from ..graphs.matmul import Floats
from .config import Sampling
from .subgraphs import Subgraph, declare_output, switch
from .talker import code_embeddings


def write_predictor(folder: Path, talker: Weights, shape: DecoderShape, sampling: Sampling) -> None:
    """`begun` holds each frame's first code, and -1 for each other that is to be drawn, by its `chances`."""
    w = talker / "code_predictor"
    heads, projection = (w / "lm_head").numbered(), w / "small_to_mtp_projection"
    size, width = heads[0].weight.shape
    with GraphFile(folder / "predictor.onnx") as graph:
        hidden = graph.input("hidden", np.float32, "batch", len((talker / "model.norm").weight))
        begun = graph.input("begun", np.int64, "batch", len(heads) + 1).transpose(1, 0)
        uniforms = graph.input("chances", np.float32, "batch", len(heads)).transpose(1, 0)
        if projection.has("weight"):
            hidden = linear(hidden, projection, w.precision.fragile)

        body = Subgraph(graph, "pass")
        number, going = body.input("number", np.int64), body.input("going", np.bool_)
        before = body.input("before", np.float32, "batch", "others", width)  # `hidden` at first, then nothing
        latest = body.input("latest", np.int64, "batch")
        x = embedding(body, latest + number * size, _input_table(talker, projection, size))
        x = last_position(decoder(join(before, x.op("Unsqueeze", [1]), axis=1), w / "model", shape))
        logits = switch(number, x, [partial(linear, w=head, product=w.precision.fragile) for head in heads])
        drawn = _sample(logits, body.sees(uniforms).take(number), sampling)
        given = body.sees(begun).take(number + 1)
        code = given.op("Less", 0).op("Where", drawn, given)

        # A Loop matches its body's outputs to the inputs by place, and stacks those that are left over.
        caches = list(body.proto.output)
        del body.proto.output[:]
        declare_output(going.op("Identity"), np.bool_)
        declare_output(before.cut(0, 0, axis=1), np.float32)
        declare_output(code, np.int64)
        for name in ("last", "total"):
            declare_output(Value(body, name) + np.array(1, np.int32), np.int32)
        body.proto.output.extend(caches)
        declare_output(code.op("Unsqueeze", [0]), np.int64)
        declare_output(logits, np.float32)

        batch = hidden.size()
        last, total = graph.op("Expand", np.array(1, np.int32), batch), np.array([2], np.int32)
        empty = graph.integers(batch, shape.key_heads, 0, shape.head_size).op("ConstantOfShape")
        carried: list[Operand] = [
            hidden.op("Unsqueeze", [1]),
            begun.take(0),
            last,
            total,
            *[empty] * len(caches),
        ]
        *_, codes, all_logits = graph.ops(
            "Loop", [len(heads), np.array(True), *carried], len(carried) + 2, body=body.proto
        )
        declare_output(join(begun.cut(0, 1), codes.reshape(0, -1), axis=0).transpose(1, 0), np.int64)
        graph.output("logits", all_logits)


def write_code_odds(folder: Path, sampling: Sampling) -> None:
    """The odds that the predictor draws by, for any logits, so that `trace` can show them."""
    with GraphFile(folder / "code_odds.onnx") as graph:
        logits = graph.input("logits", np.float32, "frames", "codes", "size")
        likeliest, probabilities = _candidates(logits, sampling)
        shares = probabilities / probabilities.op("ReduceSum", [-1])
        graph.output("odds", (logits * 0.0).op("ScatterElements", likeliest, shares, axis=-1))


def _input_table(talker: Weights, projection: Weights, size: int) -> Weights:
    """Every codebook's rows but the last's, which nothing reads, at the predictor's width."""

    def projected(table: Floats) -> Floats:
        return table @ projection.weight.T + projection["bias"] if projection.has("weight") else table

    tables = [projected(table[:size]) for table in code_embeddings(talker)]
    return Weights({"weight": np.concatenate(tables[:-1])}, talker.precision)


def _candidates(logits: Value, sampling: Sampling) -> tuple[Value, Value]:
    """The likeliest codes, and their odds, which need not sum to 1."""
    largest, likeliest = logits.graph.ops("TopK", [logits, [sampling.top_k]], 2)
    probabilities = (largest / sampling.temperature).op("Softmax")
    if sampling.top_p < 1:
        probabilities *= (
            probabilities.op("CumSum", -1, exclusive=1).op("Less", sampling.top_p).cast(np.float32)
        )
    return likeliest, probabilities


def _sample(logits: Value, uniforms: Value, sampling: Sampling) -> Value:
    likeliest, probabilities = _candidates(logits, sampling)
    totals = probabilities.op("CumSum", -1)
    reached = totals.op("GreaterOrEqual", uniforms.reshape(-1, 1) * totals.cut(-1, axis=1))
    return likeliest.op("GatherElements", reached.cast(np.int32).op("ArgMax", axis=1), axis=1).reshape(-1)
