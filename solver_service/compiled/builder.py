"""Builds an ONNX graph from a model's named weights. The graph names them, and does not hold them.

Each token is quantised by itself. ONNX Runtime's own dynamic quantisation takes one scale for a whole
batch, which would make an answer depend on the problems beside it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from solver_service.model.config import NetworkConfig
from solver_service.stored import SCALE_SUFFIX

Weights = Mapping[str, NDArray[Any]]
INTEGERS, FLOATS, BOOLEANS = TensorProto.INT64, TensorProto.FLOAT, TensorProto.BOOL
MICROSOFT = "com.microsoft"
_OPSET, _IR_VERSION = 23, 11


class Graph:
    def __init__(self, config: NetworkConfig, weights: Weights) -> None:
        self.config, self._weights = config, weights
        self._nodes: list[Any] = []
        self._inputs: dict[str, Any] = {}
        self._outputs: list[Any] = []
        self._initializers: dict[str, Any] = {}
        self._quantised: dict[str, tuple[str, str]] = {}

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and give the name of its value. An input that is no such name becomes a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"v{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def input(self, name: str, kind: int = INTEGERS) -> str:
        self._inputs[name] = helper.make_tensor_value_info(name, kind, None)
        return name

    def output(self, name: str, value: str) -> str:
        """Rename a value that no node reads yet, as an output; an Identity node would copy it."""
        (node,) = (node for node in self._nodes if node.output[0] == value)
        node.output[0] = name
        self._outputs.append(helper.make_tensor_value_info(name, FLOATS, None))
        return name

    def serialised(self) -> bytes:
        graph = helper.make_graph(
            self._nodes, "real", list(self._inputs.values()), self._outputs, list(self._initializers.values())
        )
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(MICROSOFT, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()
        )

    def _constant(self, value: Any) -> str:
        name = f"c{len(self._initializers)}"
        array = np.asarray(value, dtype=np.float32 if isinstance(value, float) else None)
        self._initializers[name] = numpy_helper.from_array(array, name)
        return name

    def weight(self, name: str) -> str:
        stored = self._weights[name]
        tensor = TensorProto(
            name=name, dims=stored.shape, data_type=helper.np_dtype_to_tensor_dtype(stored.dtype)
        )
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="given-when-loaded")
        self._initializers[name] = tensor
        return name

    def embed(self, table: str, ids: Any) -> str:
        name = f"{table}.weight"
        rows = self.op("Gather", self.weight(name), ids)
        if name + SCALE_SUFFIX not in self._weights:
            return rows
        scales = self.op("Gather", self.weight(name + SCALE_SUFFIX), ids)
        return self.op("Mul", self.op("Cast", rows, to=FLOATS), scales)

    def linear(self, module: str, states: str) -> str:
        name = f"{module}.weight"
        matrix = self.op("Transpose", self.weight(name))
        if name + SCALE_SUFFIX in self._weights:
            whole, scales = self._quantise(states)
            columns = self.op("Reshape", self.weight(name + SCALE_SUFFIX), [-1])
            product = self.op(
                "MatMulIntegerToFloat", whole, matrix, 1.0, columns, np.uint8(128), domain=MICROSOFT
            )
            product = self.op("Mul", product, scales)
        else:
            product = self.op("MatMul", states, matrix)
        has_bias = f"{module}.bias" in self._weights
        return self.op("Add", product, self.weight(f"{module}.bias")) if has_bias else product

    def _quantise(self, states: str) -> tuple[str, str]:
        """(N, D) as uint8, and the scales (N, 1)."""
        if states not in self._quantised:
            largest = self.op("ReduceMax", self.op("Abs", states), [1])
            scales = self.op("Max", self.op("Div", largest, 127.0), 1e-12)
            whole = self.op(
                "QuantizeLinear", self.op("Mul", states, self.op("Reciprocal", scales)), 1.0, np.uint8(128)
            )
            self._quantised[states] = whole, scales
        return self._quantised[states]

    def norm(self, module: str, *terms: str) -> str:
        scale, bias = self.weight(f"{module}.weight"), self.weight(f"{module}.bias")
        return self.op(
            "LayerNormalization", self.op("Sum", *terms), scale, bias, epsilon=self.config.norm_epsilon
        )
