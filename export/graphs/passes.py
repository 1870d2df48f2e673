"""Edits to a published ONNX graph, made once at install time. Each pass changes the graph in place."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper
from onnx.external_data_helper import uses_external_data

from ...runtime.errors import BadInput, DiskFull
from ...runtime.inference.sessions import make_session
from ...runtime.system.files import naming_full_disk
from ..checkpoints.files import check_present


def load_graph(path: Path, inputs: set[str], kind: str) -> ModelProto:
    """The graph in a user's file, which must take `inputs`."""
    check_present(path)
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise BadInput("not_whole", path=path, kind="ONNX") from error
    if missing := inputs - input_names(model.graph):
        raise BadInput("graph_lacks_input", path=path, kind=kind, names=", ".join(sorted(missing)))
    if any(map(uses_external_data, model.graph.initializer)):
        raise BadInput("graph_in_parts", path=path, kind=kind)
    return model


def save_graph(model: ModelProto, path: Path) -> None:
    with naming_full_disk(path):
        path.write_bytes(model.SerializeToString())


def save_folded(model: ModelProto, path: Path) -> None:
    """With its constants folded once, not at every load. That level of onnxruntime's gives standard ONNX."""
    import onnxruntime as ort

    save_graph(model, path)  # first, so that a full disk is named
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level, options.optimized_model_filepath = 4, str(path)
    ort.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    # It lists every domain that it knows, which an earlier onnxruntime may not.
    model.graph.CopyFrom(onnx.load(path).graph)
    save_graph(model, path)


def require_loadable(path: Path, origin: Path) -> None:
    with blaming(origin):
        make_session(path, 1, optimise=False)


@contextmanager
def blaming(origin: Path) -> Iterator[None]:
    """For the first use of graphs that were made from a user's file."""
    try:
        yield
    except (BadInput, DiskFull, MemoryError):
        raise
    except Exception as error:  # onnxruntime's errors have no common base
        raise BadInput("graph_unloadable", origin=origin, cause=error.__cause__ or error) from error


def input_names(graph: GraphProto) -> set[str]:
    return {value.name for value in graph.input}


def cut(model: ModelProto, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> ModelProto:
    """The part that makes `outputs` from `inputs` and the graph's own. Both map new names to old."""
    needed, nodes = set(outputs.values()), []
    for node in reversed(model.graph.node):
        if needed.difference(inputs.values()).intersection(node.output):
            nodes.append(node)
            needed.update(_reads(node))
    given = [value for value in model.graph.input if value.name in needed]
    part = helper.make_model(
        helper.make_graph(nodes[::-1], model.graph.name, given, []),
        opset_imports=model.opset_import,
        ir_version=model.ir_version,
    )
    part.graph.initializer.extend(tensor for tensor in model.graph.initializer if tensor.name in needed)
    # onnxruntime fuses by these shapes, and another rounding of a pitch would shift all later phases.
    inner = needed.difference(inputs.values(), outputs.values())
    part.graph.value_info.extend(value for value in model.graph.value_info if value.name in inner)
    renamed = {old: new for new, old in (*inputs.items(), *outputs.items())}
    for node in part.graph.node:
        for names in (node.input, node.output):
            names[:] = [renamed.get(name, name) for name in names]
    for values, new in ((part.graph.input, inputs), (part.graph.output, outputs)):
        values.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in new)
    return part


def _reads(node: NodeProto) -> Iterator[str]:
    """Its inputs, and those of its branches or loop."""
    yield from node.input
    for inner in (inner for attribute in node.attribute for inner in attribute.g.node):
        yield from _reads(inner)


def feed_noise(graph: GraphProto) -> int:
    """Make the graph read its noise from a new input, `noise`, so that a seed decides it.

    Returns the rows that the input needs, one for each draw. A row may have any length: it is reused if it
    runs out.
    """
    places = [i for i, node in enumerate(graph.node) if node.op_type.startswith("Random")]
    for row, place in reversed(list(enumerate(places))):
        draw = graph.node.pop(place)
        if draw.op_type != "RandomNormalLike" or any(a.name in ("mean", "scale") for a in draw.attribute):
            raise BadInput("graph_unseeded", op_type=draw.op_type)
        steps = _Steps(graph, place, f"noise_{row}")
        source = steps.add("Gather", "noise", steps.constant(row))
        positions = steps.add("Range", steps.constant(0), steps.add("Size", draw.input[0]), steps.constant(1))
        values = steps.add("Gather", source, steps.add("Mod", positions, steps.add("Size", source)))
        steps.add("Reshape", values, steps.add("Shape", draw.input[0]), output=draw.output[0])
    if places:
        graph.input.append(helper.make_tensor_value_info("noise", TensorProto.FLOAT, [len(places), "draws"]))
    return len(places)


def expose_durations(graph: GraphProto, rounding: str) -> None:
    """Add an output: each phoneme's length before the `rounding` operator makes whole frames of it.

    Rounding bends the speed that was asked for, and this lets the engine see by how much.
    """
    places = [i for i, node in enumerate(graph.node) if node.op_type == rounding]
    if len(places) == 1:
        unrounded = graph.node[places[0]].input[0]
        output = _Steps(graph, places[0], "durations").add("Identity", unrounded)
        graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))


def convolve_in_two_dimensions(graph: GraphProto, widest: int) -> None:
    """From the first upsampling to at most `widest` channels on. Only so has x86 its blocked kernels."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    places = (
        place
        for place, node in enumerate(graph.node)
        if node.op_type == "ConvTranspose" and weights[node.input[1]].dims[1] <= widest
    )
    if (first := next(places, None)) is None:
        return
    for node in graph.node[first:]:
        if node.op_type.startswith("Conv"):
            weights[node.input[1]].dims.insert(2, 1)
            for attribute in node.attribute:
                if attribute.name == "pads":
                    attribute.ints[:] = [0, attribute.ints[0], 0, attribute.ints[1]]
                elif attribute.ints:
                    attribute.ints.insert(0, int(attribute.name != "output_padding"))
    node, steps = graph.node[first], _Steps(graph, first, "two_dimensions")
    shape = steps.add("Constant", value=numpy_helper.from_array(np.array([0, 0, 1, -1])))
    node.input[0] = steps.add("Reshape", node.input[0], shape)
    del graph.value_info[:]


def define_phase_of_silence(graph: GraphProto) -> None:
    """Give an empty frequency bin a phase of 0. As published it is atan(0/0), which spoils every sample."""
    for place in reversed([i for i, node in enumerate(graph.node) if node.op_type == "Atan"]):
        node = graph.node[place]
        phase, raw = node.output[0], f"{node.output[0]}/raw"
        node.output[0] = raw
        steps = _Steps(graph, place + 1, raw)
        steps.add("Where", steps.add("IsNaN", raw), steps.constant(np.float32(0)), raw, output=phase)


class _Steps:
    """Inserts nodes one after another at a place in a graph."""

    def __init__(self, graph: GraphProto, place: int, prefix: str) -> None:
        self._graph, self._place, self._prefix = graph, place, prefix

    def add(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{self._prefix}/{self._place}"
        self._graph.node.insert(self._place, helper.make_node(operator, inputs, [output], **attributes))
        self._place += 1
        return output

    def constant(self, value: int | np.float32) -> str:
        array = np.array(value, np.int64 if isinstance(value, int) else np.float32)
        return self.add("Constant", value=numpy_helper.from_array(array))
