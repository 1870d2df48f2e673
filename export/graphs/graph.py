"""Writing an ONNX graph as ordinary arithmetic."""

from pathlib import Path
from typing import Any, Self, Union

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

OPSET = 21
MICROSOFT = "com.microsoft"  # onnxruntime's own operators
INLINE_BYTES = 4096  # smaller constants stay in the .onnx file
ALIGNMENT = 64
END = np.iinfo(np.int64).max

Operand = Union["Value", NDArray[Any], float, int, list[int], None]


class Value:
    """A tensor in a graph."""

    __array_ufunc__ = None  # so that `array @ value` comes here

    def __init__(self, graph: "Graph", name: str) -> None:
        self.graph, self.name = graph, name

    def op(self, kind: str, *others: Operand, **attributes: Any) -> "Value":
        return self.graph.op(kind, self, *others, **attributes)

    def __add__(self, other: Operand) -> "Value":
        return self.op("Add", other)

    def __sub__(self, other: Operand) -> "Value":
        return self.op("Sub", other)

    def __rsub__(self, other: Operand) -> "Value":
        return self.graph.op("Sub", other, self)

    def __mul__(self, other: Operand) -> "Value":
        return self.op("Mul", other)

    def __truediv__(self, other: Operand) -> "Value":
        return self.op("Div", other)

    def __matmul__(self, other: Operand) -> "Value":
        return self.op("MatMul", other)

    def __rmatmul__(self, other: Operand) -> "Value":
        return self.graph.op("MatMul", other, self)

    def reshape(self, *shape: Union[int, "Value"]) -> "Value":
        """As in ONNX, 0 keeps an axis's size."""
        return self.op("Reshape", self.graph.integers(*shape))

    def transpose(self, *order: int) -> "Value":
        return self.op("Transpose", perm=order)

    def cut(self, start: Union[int, "Value"], end: Union[int, "Value"] = END, axis: int = 0) -> "Value":
        return self.op("Slice", self.graph.integers(start), self.graph.integers(end), [axis])

    def take(self, indices: Operand) -> "Value":
        return self.op("Gather", indices)

    def split(self, parts: int, axis: int = -1) -> list["Value"]:
        return self.graph.ops("Split", [self], parts, axis=axis, num_outputs=parts)

    def size(self, axis: int = 0) -> "Value":
        """An axis's length, with shape (1,)."""
        return self.op("Shape", start=axis, end=axis + 1)

    def count_up(self) -> "Value":
        """0, 1, ... up to this length."""
        return self.graph.op("Range", 0, self.op("Squeeze"), 1)

    def cast(self, dtype: DTypeLike) -> "Value":
        return self.op("Cast", to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def join(*values: Value, axis: int = -1) -> Value:
    return values[0].op("Concat", *values[1:], axis=axis)


class Graph:
    """Nodes and constants. A `prefix` keeps their names apart from those of a graph that they will join."""

    def __init__(self, prefix: str = "") -> None:
        self.proto = onnx.GraphProto()
        self._prefix = prefix
        self._known: dict[object, Any] = {}  # so that nothing is stored or computed twice

    def input(self, name: str, dtype: DTypeLike, *shape: int | str) -> Value:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.proto.input.append(helper.make_tensor_value_info(name, element, shape))
        return Value(self, name)

    def output(self, name: str, value: Value, dtype: DTypeLike = np.float32) -> None:
        """Name a result. It is renamed, not copied, so it may share its memory with an input."""
        for node in self.proto.node:
            for names in (node.input, node.output):
                names[:] = [name if each == value.name else each for each in names]
        value.name = name
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.proto.output.append(helper.make_tensor_value_info(name, element, None))

    def op(self, kind: str, *inputs: Operand, **attributes: Any) -> Value:
        return self.ops(kind, list(inputs), 1, **attributes)[0]

    def ops(self, kind: str, inputs: list[Operand], outputs: int, **attributes: Any) -> list[Value]:
        names = ["" if each is None else self.constant(each).name for each in inputs]
        key = (kind, *names, repr(attributes))
        if key not in self._known:
            results = [f"{self._prefix}{kind}{len(self.proto.node)}.{index}" for index in range(outputs)]
            self.proto.node.append(helper.make_node(kind, names, results, results[0], **attributes))
            self._known[key] = [Value(self, result) for result in results]
        return list(self._known[key])

    def integers(self, *parts: int | Value) -> Value:
        fixed = [part for part in parts if isinstance(part, int)]
        if len(fixed) == len(parts):
            return self.constant(fixed)
        values = [self.constant([part]) if isinstance(part, int) else part for part in parts]
        return join(*values) if len(values) > 1 else values[0]

    def constant(self, value: Operand) -> Value:
        """Python floats and float64 arrays become float32."""
        if isinstance(value, Value):
            return value
        array = np.asarray(value, order="C")
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        name = f"{self._prefix}w{len(self.proto.initializer)}"
        if array.nbytes > INLINE_BYTES:
            self.proto.initializer.append(self._stored(name, array))
            return Value(self, name)
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self._known:
            self.proto.initializer.append(numpy_helper.from_array(array, name))
            self._known[key] = name
        return Value(self, self._known[key])

    def _stored(self, name: str, array: NDArray[Any]) -> onnx.TensorProto:
        return numpy_helper.from_array(array, name)


class GraphFile(Graph):
    """`with GraphFile(path) as graph:` writes `path`. Weights go beside it as they come, to save memory."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.proto.name = path, path.stem
        self._weights = path.with_suffix(".weights").open("wb")

    def _stored(self, name: str, array: NDArray[Any]) -> onnx.TensorProto:
        self._weights.write(bytes(-self._weights.tell() % ALIGNMENT))
        place = {
            "location": Path(self._weights.name).name,
            "offset": self._weights.tell(),
            "length": array.nbytes,
        }
        self._weights.write(array.data)
        return onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
            external_data=[
                onnx.StringStringEntryProto(key=key, value=str(value)) for key, value in place.items()
            ],
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._weights.close()
        if not failure:
            opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(MICROSOFT, 1)]
            model = helper.make_model(self.proto, opset_imports=opsets, ir_version=10)
            self.path.write_bytes(model.SerializeToString())
