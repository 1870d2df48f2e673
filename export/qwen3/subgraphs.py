"""Loops and branches, for a graph that does more than one pass in a run."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper

from ..graphs.graph import Graph, Value


class Subgraph(Graph):
    """The body of a Loop or a branch of an If. Its weights are stored with those of the graph around it."""

    def __init__(self, outer: Graph, name: str) -> None:
        super().__init__(f"{name}/")
        self.proto.name, self._outer = name, outer

    def sees(self, value: Value) -> Value:
        """A value of a graph around this one."""
        return Value(self, value.name)

    def _stored(self, name: str, array: NDArray[Any]) -> onnx.TensorProto:
        return self._outer._stored(name, array)


def declare_output(value: Value, dtype: DTypeLike) -> None:
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    value.graph.proto.output.append(helper.make_tensor_value_info(value.name, element, None))


def switch(index: Value, x: Value, cases: Sequence[Callable[[Value], Value]], first: int = 0) -> Value:
    """`cases[index - first](x)`, by halving. Only that case's weights are read."""
    if len(cases) == 1:
        return cases[0](x)
    middle, branches = len(cases) // 2, {}
    for name, start, part in (("then_branch", 0, cases[:middle]), ("else_branch", middle, cases[middle:])):
        branch = Subgraph(x.graph, f"cases{first + start}+{len(part)}")
        declare_output(switch(branch.sees(index), branch.sees(x), part, first + start), np.float32)
        branches[name] = branch.proto
    return index.op("Less", first + middle).op("If", **branches)
