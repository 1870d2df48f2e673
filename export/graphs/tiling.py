"""Turning a published graph's long convolutions into FFT tiles, which give the same result sooner."""

from collections.abc import Callable

from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from . import fft_tiles
from .graph import MICROSOFT, Graph, Value

MIN_OPSET = 15  # that has every operator of the tiles


def tile_convolutions(model: ModelProto, worthwhile: Callable[[int, int], bool]) -> None:
    """`worthwhile(inputs, taps)` chooses them. The graph must run one sentence at a time."""
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    if opsets.get("", 0) < MIN_OPSET:
        return
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    nodes: list[NodeProto] = []
    for number, node in enumerate(graph.node):
        kernel = weights.get(node.input[1]) if node.op_type == "Conv" else None
        dilation = _dilation_if_plain(node, kernel) if kernel else None
        if not (kernel and dilation and worthwhile(*kernel.dims[1:])):
            nodes.append(node)
            continue
        patch = Graph(f"tiles{number}/")
        taps = numpy_helper.to_array(kernel).transpose(2, 1, 0)
        x = Value(patch, node.input[0]).transpose(0, 2, 1).op("Squeeze", [0])
        y = fft_tiles.convolve(x, patch.constant(taps), taps.shape, dilation)
        for bias in filter(None, node.input[2:]):
            y += Value(patch, bias)
        y.op("Unsqueeze", [0]).transpose(0, 2, 1)  # onnxruntime cancels these between one and the next
        patch.proto.node[-1].output[:] = node.output
        nodes += patch.proto.node
        graph.initializer.extend(patch.proto.initializer)
    used = {name for node in nodes for name in node.input}
    for index in reversed(range(len(graph.initializer))):
        if len(graph.initializer[index].dims) == 3 and graph.initializer[index].name not in used:
            del graph.initializer[index]
    del graph.node[:]
    graph.node.extend(nodes)
    if MICROSOFT not in opsets:
        model.opset_import.append(helper.make_opsetid(MICROSOFT, 1))


def _dilation_if_plain(node: NodeProto, kernel: TensorProto) -> int | None:
    """For a float32 convolution over time that keeps the length and mixes all channels."""
    if (
        len(kernel.dims) != 3
        or kernel.dims[2] not in fft_tiles.TILES
        or kernel.data_type != TensorProto.FLOAT
    ):
        return None
    given = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
    (dilation,) = given.get("dilations", [1])
    form = given.get("group", 1), given.get("strides", [1]), given.get("pads")
    return dilation if form == (1, [1], [kernel.dims[2] // 2 * dilation] * 2) else None
