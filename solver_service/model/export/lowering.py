"""Trace the torch network, and write each of its steps in ONNX in the form that runs quickest on a CPU.

torch's own exporter gives a node for every view and shape, and on a few tokens a node costs more than its
work. Shapes: R rows, T new tokens a row, N of them real, S keys, H heads of size d, D the width.
"""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import fx, nn

from solver_service.model import kernels
from solver_service.model.export.graph import BOOLEANS, FLOATS, INTEGERS, MICROSOFT, Graph, Weights
from solver_service.model.folder import READ_GRAPH, STEP_GRAPH
from solver_service.model.network import Network

_LEAST_GELU = -0.17
# Unseen keys are like the seen ones, so this hides them. An endless penalty would leave them a subnormal
# share, which some CPUs crawl on.
_HIDDEN_NATS = -40.0
_END = 2**31
_ELEMENTWISE = {
    operator.add: "Add",
    operator.sub: "Sub",
    operator.mul: "Mul",
    torch.where: "Where",
    nn.functional.gelu: "Gelu",
    "sigmoid": "Sigmoid",
    kernels.rows: "Gather",
}
_REDUCTIONS = {"sum": "ReduceSum", "mean": "ReduceMean", "any": "ReduceMax"}


def build_graphs(network: Network, weights: Weights) -> dict[str, bytes]:
    """By file name. `weights` are the network's as they are stored."""
    return {
        name: _Lowering(network, weights).of(method)
        for name, method in ((READ_GRAPH, "read"), (STEP_GRAPH, "step"))
    }


class _Lowering:
    def __init__(self, network: Network, weights: Weights) -> None:
        self._network, self._graph = network, Graph(network.config, weights)
        self._op, self._heads = self._graph.op, network.config.heads
        self._head_size = network.config.width // self._heads
        self._values: dict[fx.Node, str] = {}

    def of(self, method: str) -> bytes:
        tracer = fx.Tracer(autowrap_modules=(kernels,))
        tracer.traced_func_name = method
        *_, returned = tracer.trace(self._network).nodes
        for name, node in returned.args[0].items():
            self._graph.output(name, self._value(node))
        return self._graph.serialised()

    def _value(self, node: Any) -> Any:
        """The ONNX name of a traced value. Only what an output needs is ever written."""
        if isinstance(node, list | tuple):
            return [self._value(one) for one in node]
        if isinstance(node, fx.Node) and node not in self._values:
            self._values[node] = self._module(node) if node.op == "call_module" else self._function(node)
        return self._values[node] if isinstance(node, fx.Node) else node

    def _module(self, node: Any) -> str:
        module, source = self._network.get_submodule(node.target), node.args[0]
        if isinstance(module, nn.Linear):
            least = _LEAST_GELU if source.target is nn.functional.gelu else None
            return self._graph.linear([node.target], self._value(source), least)
        if isinstance(module, nn.Embedding):
            return self._graph.embed(node.target, self._value(source))
        if isinstance(module, nn.LayerNorm):
            return self._graph.norm(node.target, self._value(source))
        assert isinstance(module, nn.Dropout), f"{node.target} has no ONNX form"
        return str(self._value(source))

    def _function(self, node: Any) -> str:
        target = node.target
        if target is operator.getitem:
            holder, key = node.args
            if holder.op == "get_attr":
                return self._graph.embed(holder.target.removesuffix(".weight"), key)
            floats = key == "copied" or key.startswith(("fixed", "recent"))
            kind = FLOATS if floats else BOOLEANS if key.endswith(("mask", "copyable")) else INTEGERS
            return self._graph.input(key, kind)
        if target is kernels.to_heads:
            return self._to_heads(node)
        values = self._value(node.args)
        if target in _ELEMENTWISE:
            return self._op(_ELEMENTWISE[target], *values)
        if target in _REDUCTIONS:
            return self._op(_REDUCTIONS[target], values[0], values[1:], keepdims=0)
        return str(getattr(self, f"_{getattr(target, '__name__', target)}")(*values))

    def _float(self, values: str) -> str:
        return values

    _as_multiplied = _float

    def _softmax(self, scores: str, axis: int) -> str:
        return self._op("Softmax", scores, axis=axis)

    def _unsqueeze(self, values: str, axis: int) -> str:
        return self._op("Unsqueeze", values, [axis])

    def _cat(self, parts: Sequence[str], axis: int) -> str:
        return self._op("Concat", *parts, axis=axis)

    def _to_heads(self, node: Any) -> str:
        """Keys, values and queries come from one product, and each then takes one Gather."""
        op, heads, (projection, source, _) = self._op, self._heads, node.args
        states = projection.args[0]
        together = [one for one in states.users if any(user.target is kernels.to_heads for user in one.users)]
        together = [one for one in together if one.op == "call_module"]
        products = self._graph.linear([one.target for one in together], self._value(states))  # (N, parts * D)
        first = op("Unsqueeze", op("Mul", self._value(source), len(together) * heads), [1])  # (R, 1, T)
        places = op("Add", first, (together.index(projection) * heads + np.arange(heads)).reshape(heads, 1))
        return op("Gather", op("Reshape", products, [-1, self._head_size]), places)

    def _from_heads(self, attended: str, source: str, real: str) -> str:
        op, real, length = self._op, self._op("Unsqueeze", real, [1]), self._op("Shape", source, start=1)
        heads_before = op("Add", op("Mul", op("Div", real, length), self._heads), np.arange(self._heads))
        places = op("Add", op("Mul", heads_before, length), op("Mod", real, length))  # (N, H)
        return op("Flatten", op("Gather", op("Reshape", attended, [-1, self._head_size]), places))

    def _attend(self, queries: str, keys: Sequence[str], values: Sequence[str], mask: str) -> str:
        op, hidden = self._op, self._op("Where", mask, 0.0, _HIDDEN_NATS)
        if len(keys) == 1:
            return op("Attention", queries, keys[0], values[0], hidden)
        scores = [self._scores(queries, part) for part in keys]  # The long fixed part is never copied.
        shares = op("Softmax", op("Add", op("Concat", *scores, axis=3), hidden))
        border = op("Shape", scores[0], start=3)
        fixed = op("MatMul", op("Slice", shares, [0], border, [3]), values[0])
        return op("Add", fixed, op("MatMul", op("Slice", shares, border, [_END], [3]), values[1]))

    def _shares_of_last(self, queries: str, keys: str, offered: str) -> str:
        op = self._op
        scores = op(
            "Slice", self._scores(queries, keys), op("Neg", op("Shape", offered, start=1)), [_END], [3]
        )
        return op("Softmax", op("Where", op("Unsqueeze", offered, [1, 2]), scores, kernels.UNSEEN))

    def _scores(self, queries: str, keys: str) -> str:
        return self._op("FusedMatMul", queries, keys, transB=1, alpha=self._head_size**-0.5, domain=MICROSOFT)
