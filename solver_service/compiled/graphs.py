"""`Network.read` and `Network.step` as ONNX graphs. They name their weights, and do not hold them.

They are written out rather than traced, to quantise each token by itself: ONNX Runtime's own dynamic
quantisation takes one scale for a whole batch, which makes an answer depend on the problems beside it.

Shapes: B problems, R rows, T new tokens a row, N of them real, S keys, H heads of size d, D the width.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from solver_service.model.config import EXPRESSION_SEGMENT, QUESTION_SEGMENT, NetworkConfig
from solver_service.model.inputs import NOT_COPYABLE
from solver_service.stored import READ_GRAPH, SCALE_SUFFIX, STEP_GRAPH

Weights = Mapping[str, NDArray[Any]]
_MICROSOFT = "com.microsoft"
_OPSET, _IR_VERSION = 23, 11


def build_graphs(config: NetworkConfig, weights: Weights) -> dict[str, bytes]:
    """By file name."""
    return {READ_GRAPH: _read(_Graph(config, weights)), STEP_GRAPH: _step(_Graph(config, weights))}


class _Layout(NamedTuple):
    real: str  # (N,) places in the flattened rows
    source: str  # (R, T) places among the real tokens
    mask: str  # (R, 1, T, S)


class _Graph:
    def __init__(self, config: NetworkConfig, weights: Weights) -> None:
        self.config, self._weights = config, weights
        self._nodes: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []
        self._initializers: dict[str, Any] = {}
        self._quantised: dict[str, tuple[str, str]] = {}

    def many(self, count: int, kind: str, *inputs: Any, **attributes: Any) -> list[str]:
        """Add a node. An input that is not the name of a value becomes a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        outputs = [f"v{len(self._nodes)}_{place}" for place in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.many(1, kind, *inputs, **attributes)[0]

    def input(self, name: str, kind: int = TensorProto.INT64) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def layout(self, prefix: str) -> _Layout:
        mask = self.input(f"{prefix}mask", TensorProto.BOOL)
        return _Layout(self.input(f"{prefix}real"), self.input(f"{prefix}source"), mask)

    def serialised(self) -> bytes:
        graph = helper.make_graph(
            self._nodes, "real", self._inputs, self._outputs, list(self._initializers.values())
        )
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_MICROSOFT, 1)]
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
        return self.op("Mul", self.op("Cast", rows, to=TensorProto.FLOAT), scales)

    def linear(self, module: str, states: str) -> str:
        name = f"{module}.weight"
        matrix = self.op("Transpose", self.weight(name))
        if name + SCALE_SUFFIX in self._weights:
            whole, scales = self._quantise(states)
            columns = self.op("Reshape", self.weight(name + SCALE_SUFFIX), [-1])
            product = self.op(
                "MatMulIntegerToFloat", whole, matrix, 1.0, columns, np.uint8(128), domain=_MICROSOFT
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

    def pack(self, padded: str, layout: _Layout) -> str:
        return self.op("Gather", self.op("Reshape", padded, [-1, self.config.width]), layout.real)

    def by_head(self, module: str, states: str, layout: _Layout) -> str:
        heads = self.op("Reshape", self.linear(module, states), [0, self.config.heads, -1])
        return self.op(
            "Transpose", self.op("Gather", heads, layout.source), perm=[0, 2, 1, 3]
        )  # (R, H, T, d)

    def keys_values(self, depth: int, states: str, layout: _Layout, *, cached: bool) -> list[str]:
        both = []
        for part in ("key", "value"):
            grown = self.by_head(f"layers.{depth}.{part}", states, layout)
            if cached:
                grown = self.op("Concat", self.input(f"past_{part}{depth}", TensorProto.FLOAT), grown, axis=2)
            self.output(f"{part}{depth}", grown)
            both.append(grown)
        return both

    def layer(self, depth: int, states: str, layout: _Layout, *, cached: bool) -> tuple[str, str, str]:
        """The new states (N, D), and the queries and keys for the copy mechanism."""
        name = f"layers.{depth}"
        keys, values = self.keys_values(depth, states, layout, cached=cached)
        queries = self.by_head(f"{name}.query", states, layout)
        attended = self.op("Attention", queries, keys, values, layout.mask)
        attended = self.pack(self.op("Transpose", attended, perm=[0, 2, 1, 3]), layout)
        states = self.norm(f"{name}.attention_norm", states, self.linear(f"{name}.attention_out", attended))
        change = self.linear(f"{name}.contract", self.op("Gelu", self.linear(f"{name}.expand", states)))
        return self.norm(f"{name}.out_norm", states, change), queries, keys


def _read(graph: _Graph) -> bytes:
    """Its token inputs are the real tokens alone: (N,), and (N, F) for the features."""
    layout = graph.layout("")
    states = graph.norm(
        "embedding_norm",
        graph.embed("words", graph.input("words")),
        graph.op("ReduceSum", graph.embed("features", graph.input("features")), [1], keepdims=0),
        graph.embed("positions", graph.input("positions")),
        graph.embed("segments", QUESTION_SEGMENT),
    )
    last = graph.config.depth - 1
    for depth in range(last):
        states, _, _ = graph.layer(depth, states, layout, cached=False)
    graph.keys_values(last, states, layout, cached=False)
    graph.output("question", graph.op("Gather", states, layout.source))
    return graph.serialised()


def _step(graph: _Graph) -> bytes:
    config, lower, upper = graph.config, graph.layout("lower_"), graph.layout("upper_")
    states = graph.norm(
        "embedding_norm",
        graph.embed("targets", graph.input("tokens")),
        graph.embed("positions", graph.input("positions")),
        graph.embed("segments", EXPRESSION_SEGMENT),
    )
    if config.reads_copied:
        states = graph.op(
            "Add", states, graph.linear("copied_reader", graph.input("copied", TensorProto.FLOAT))
        )
    for depth in range(config.depth):
        if depth == config.representation_layers:
            states = graph.op("Gather", states, graph.input("upper_items"))
        layout = lower if depth < config.representation_layers else upper
        states, queries, keys = graph.layer(depth, states, layout, cached=True)

    generated = graph.op(
        "Gather", graph.op("Softmax", graph.linear("generator", states)), upper.source
    )  # (R, T, V)
    if config.copy:
        offered = graph.op("Not", graph.op("Equal", graph.input("copies"), NOT_COPYABLE))  # (R, L)
        keys = graph.op("Slice", keys, graph.input("question_start"), graph.input("question_end"), [2])
        scores = graph.op("MatMul", queries, graph.op("Transpose", keys, perm=[0, 1, 3, 2]))  # (R, H, T, L)
        scores = graph.op("Mul", scores, (config.width // config.heads) ** -0.5)
        scores = graph.op("Where", graph.op("Unsqueeze", offered, [1, 2]), scores, -1e9)
        copied = graph.op("ReduceMean", graph.op("Softmax", scores), [1], keepdims=0)  # (R, T, L)
        p_gen = graph.op("Gather", graph.op("Sigmoid", graph.linear("generate_gate", states)), upper.source)
        p_gen = graph.op("Where", graph.op("Unsqueeze", graph.op("ReduceMax", offered, [1]), [1]), p_gen, 1.0)
        parts = graph.op("Mul", p_gen, generated), graph.op("Mul", graph.op("Sub", 1.0, p_gen), copied)
        generated = graph.op("Concat", *parts, axis=2)
    graph.output("chances", generated)  # (R, T, V + L): of generating each symbol, then of copying each token
    return graph.serialised()
