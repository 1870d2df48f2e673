"""Edits to a published ONNX graph, made once at install time. Each pass changes the graph in place."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import GraphProto, ModelProto, TensorProto, helper, numpy_helper
from onnx.external_data_helper import uses_external_data

from ...runtime.errors import BadInput
from ...runtime.inference.sessions import make_session
from ...runtime.system.files import naming_full_disk
from ..checkpoints.files import check_present


def load_graph(path: Path, inputs: set[str], kind: str) -> ModelProto:
    """The graph in a user's file, which must take `inputs`."""
    check_present(path)
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise BadInput(f"{path} is truncated or is not an ONNX file. Download it again.") from error
    if missing := inputs - input_names(model.graph):
        raise BadInput(f"{path} is not {kind}: it has no input called {', '.join(sorted(missing))}.")
    if any(map(uses_external_data, model.graph.initializer)):
        raise BadInput(f"{path} keeps its weights in other files. Supply {kind} that is one file.")
    return model


def save_graph(model: ModelProto, path: Path) -> None:
    with naming_full_disk(path):
        path.write_bytes(model.SerializeToString())


def require_loadable(path: Path, origin: Path) -> None:
    try:
        make_session(path, 1, optimise=False)
    except Exception as error:  # onnxruntime's errors have no common base
        raise BadInput(f"onnxruntime cannot load {origin}: {error}") from error


def input_names(graph: GraphProto) -> set[str]:
    return {value.name for value in graph.input}


def feed_noise(graph: GraphProto) -> int:
    """Make the graph read its noise from a new input, `noise`, so that a seed decides it.

    Returns the rows that the input needs, one for each draw. A row may have any length: it is reused if it
    runs out.
    """
    places = [i for i, node in enumerate(graph.node) if node.op_type.startswith("Random")]
    for row, place in reversed(list(enumerate(places))):
        draw = graph.node.pop(place)
        if draw.op_type != "RandomNormalLike" or any(a.name in ("mean", "scale") for a in draw.attribute):
            raise BadInput(f"The graph draws noise in a way that cannot be seeded ({draw.op_type}).")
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
