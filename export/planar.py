"""Rewriting a graph's 1-D convolutions as 2-D ones, for which alone onnxruntime has direct kernels on x86."""

import numpy as np
from onnx import GraphProto, NodeProto, helper, numpy_helper

HEIGHT = "planar/axis"  # the new axis, of size 1
ELEMENTWISE = {"Add", "Div", "LeakyRelu", "Mul", "Relu", "Sigmoid", "Sub", "Tanh"}


def make_planar(graph: GraphProto, prefix: str = "") -> None:
    """Rewrite the convolutions whose names begin so. What lies between two stays 2-D, to save reordering."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    uses = [name for node in graph.node for name in node.input]
    scalars = {name for name, tensor in weights.items() if not tensor.dims} | {
        node.output[0]
        for node in graph.node
        if node.op_type == "Constant" and node.attribute[0].name == "value" and not node.attribute[0].t.dims
    }
    planar: dict[str, str] = {}  # each tensor's 2-D twin
    nodes: list[NodeProto] = []
    for node in graph.node:
        kernel = (
            weights.get(node.input[1]) if node.op_type == "Conv" and node.name.startswith(prefix) else None
        )
        if kernel and len(kernel.dims) == 3 and kernel.dims[1] > 1 and uses.count(kernel.name) == 1:
            kernel.dims.insert(2, 1)
            _add_height(node)
            source = node.input[0]
            if source not in planar:
                planar[source] = f"{source}/planar"
                nodes.append(helper.make_node("Unsqueeze", [source, HEIGHT], [planar[source]]))
        elif node.op_type not in ELEMENTWISE or not set() < set(node.input) - scalars <= planar.keys():
            nodes.append(node)
            continue
        result = node.output[0]
        node.input[:] = [planar.get(name, name) for name in node.input]
        node.output[0] = planar[result] = f"{result}/planar"
        nodes += [node, helper.make_node("Squeeze", [planar[result], HEIGHT], [result])]
    if planar:
        graph.initializer.append(numpy_helper.from_array(np.array([2], np.int64), HEIGHT))
        used = {name for node in nodes for name in node.input} | {output.name for output in graph.output}
        kept = [node for node in nodes if HEIGHT not in node.input or node.output[0] in used]
        del graph.value_info[:]
        del graph.node[:]
        graph.node.extend(kept)


def _add_height(convolution: NodeProto) -> None:
    for attribute in convolution.attribute:
        if attribute.name in ("kernel_shape", "strides", "dilations"):
            attribute.ints.insert(0, 1)
        elif attribute.name == "pads":
            before, after = attribute.ints
            attribute.ints[:] = [0, before, 0, after]
