"""The two graphs that read a clip: the speaker encoder (ECAPA-TDNN) and the codec's encoder (Mimi's).

They run once for a voice, so they keep float32 arithmetic. Convolutions are over (1, channels, time).
"""

from pathlib import Path

import numpy as np

from ...runtime.engines.qwen3.enrolment import MEL_BINS
from ..graphs.graph import GraphFile, Value, join
from ..graphs.layers import FP32, Weights, linear
from ..graphs.matmul import halved
from .attention import BARRED, codebook, heads
from .config import CodecStack, Speaker
from .subgraphs import declare_output


def write_speaker_encoder(folder: Path, w: Weights, speaker: Speaker) -> None:
    with GraphFile(folder / "speaker_encoder.onnx") as graph:
        first, *blocks = (w / "blocks").numbered()
        x = _tdnn(graph.input("mel", np.float32, MEL_BINS, "frames").op("Unsqueeze", [0]), first)
        outputs = []
        for block, dilation in zip(blocks, speaker.dilations[1:-1], strict=True):
            x += _res2net(x, block, dilation)
            outputs.append(x)
        h = _tdnn(join(*outputs, axis=1), w / "mfa")
        overall = _statistics(h, graph.op("Div", 1.0, h.size(2).cast(np.float32)))
        context = join(h, overall.op("Expand", graph.integers(1, 1, h.size(2))), axis=1)
        attention = _conv(_tdnn(context, w / "asp.tdnn").op("Tanh"), w / "asp.conv").op("Softmax")
        graph.output("speaker", _conv(_statistics(h, attention), w / "fc").reshape(-1))


def write_clip_encoder(folder: Path, w: Weights, stack: CodecStack, codebooks: int) -> None:
    with GraphFile(folder / "clip_encoder.onnx") as graph:
        layers, number = w / "encoder.layers", 1
        x = _causal(graph.input("samples", np.float32, "samples").reshape(1, 1, -1), layers / 0)
        while layers.has(f"{number}.block"):
            block, down = layers / number / "block", layers / (number + 2)
            x += _causal(_causal(x.op("Elu"), block / 1).op("Elu"), block / 3)
            x, number = _causal(x.op("Elu"), down, (down / "conv").weight.shape[2] // 2), number + 3
        x = _causal(x.op("Elu"), layers / (number + 1))
        x = _transformer(x.take(0).transpose(1, 0), w / "encoder_transformer", stack)
        x = _causal(x.transpose(1, 0).op("Unsqueeze", [0]), w / "downsample", 2, "edge")
        latent = x.take(0).transpose(1, 0)
        codes = [
            *_quantise(latent, w / "quantizer.semantic_residual_vector_quantizer", 1),
            *_quantise(latent, w / "quantizer.acoustic_residual_vector_quantizer", codebooks - 1),
        ]
        graph.output("latent", latent)
        declare_output(join(*codes), np.int64)


def _conv(x: Value, w: Weights, stride: int = 1, dilation: int = 1) -> Value:
    weight = w.weight if w.precision is FP32 else halved(x.graph, w.weight)
    return x.op("Conv", weight, w.bias, strides=[stride], dilations=[dilation])


def _tdnn(x: Value, w: Weights, dilation: int = 1) -> Value:
    if padding := (w / "conv").weight.shape[2] // 2 * dilation:
        x = x.op("Pad", [padding, padding], None, [2], mode="reflect")
    return _conv(x, w / "conv", dilation=dilation).op("Relu")


def _res2net(x: Value, w: Weights, dilation: int) -> Value:
    layers = (w / "res2net_block.blocks").numbered()
    first, *parts = _tdnn(x, w / "tdnn1").split(len(layers) + 1, axis=1)
    done: list[Value] = []
    for part, layer in zip(parts, layers, strict=True):
        done.append(_tdnn(part + done[-1] if done else part, layer, dilation))
    y = _tdnn(join(first, *done, axis=1), w / "tdnn2")
    squeezed = _conv(y.op("ReduceMean", [2]), w / "se_block.conv1").op("Relu")
    return y * _conv(squeezed, w / "se_block.conv2").op("Sigmoid")


def _statistics(x: Value, shares: Value) -> Value:
    """The mean and the deviation over time."""
    mean = (x * shares).op("ReduceSum", [2])
    variance = ((x - mean) * (x - mean) * shares).op("ReduceSum", [2])
    return join(mean, variance.op("Max", 1e-12).op("Sqrt"), axis=1)


def _causal(x: Value, w: Weights, stride: int = 1, mode: str = "constant") -> Value:
    """Padded in front, and behind to a whole number of strides."""
    if before := (w / "conv").weight.shape[2] - stride:
        behind = x.size(2).op("Neg").op("Mod", stride)
        x = x.op("Pad", x.graph.integers(before, behind), None, [2], mode=mode)
    return _conv(x, w / "conv", stride)


def _transformer(x: Value, w: Weights, stack: CodecStack) -> Value:
    shape, window = stack.shape(), stack.window
    positions = x.size().count_up().cast(np.float32)
    distance = positions.reshape(-1, 1) - positions
    mask = distance.op("Less", 0.0).op("Or", distance.op("Greater", window - 1.0)).op("Where", BARRED, 0.0)

    def norm(x: Value, w: Weights) -> Value:
        return x.op("LayerNormalization", w.weight, w["bias"], epsilon=shape.epsilon)

    for layer in (w / "layers").numbered():
        queries, keys, values = heads(
            norm(x, layer / "input_layernorm"), layer / "self_attn", positions, shape
        )
        mixed = (queries @ keys.transpose(0, 2, 1) + mask).op("Softmax") @ values
        attended = linear(mixed.transpose(1, 0, 2).reshape(0, -1), layer / "self_attn.o_proj")
        x += attended * layer["self_attn_layer_scale.scale"]
        hidden = linear(norm(x, layer / "post_attention_layernorm"), layer / "mlp.fc1").op("Gelu")
        x += linear(hidden, layer / "mlp.fc2") * layer["mlp_layer_scale.scale"]
    return x


def _quantise(latent: Value, w: Weights, count: int) -> list[Value]:
    """A column of codes for each codebook: the row nearest to what the earlier ones left."""
    rest, codes = w.precision.exact(latent, (w / "input_proj").weight[..., 0].T, None), []
    for layer in (w / "layers").numbered()[:count]:
        rows = codebook(layer / "codebook", "embed_sum")
        book = latent.graph.constant(rows) if w.precision is FP32 else halved(latent.graph, rows)
        nearness = rest.op("Gemm", book, np.square(rows).sum(axis=1) / -2, transB=1)
        codes.append(nearness.op("ArgMax", axis=1))
        rest -= book.take(codes[-1].reshape(-1))
    return codes
