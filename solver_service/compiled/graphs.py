"""`Network.read` and `Network.step` as ONNX graphs.

Shapes: R rows, T new tokens a row, N of them real, S keys, H heads of size d, D the width.
"""

from typing import NamedTuple

from solver_service.compiled.builder import BOOLEANS, FLOATS, MICROSOFT, Graph, Weights
from solver_service.model.config import EXPRESSION_SEGMENT, QUESTION_SEGMENT, NetworkConfig
from solver_service.stored import READ_GRAPH, STEP_GRAPH

_SWAP_HEADS_AND_TOKENS = [0, 2, 1, 3]
_UNSEEN = -1e9
_NEGLIGIBLE_NATS = 50.0


def build_graphs(config: NetworkConfig, weights: Weights) -> dict[str, bytes]:
    """By file name."""
    return {READ_GRAPH: _read(Graph(config, weights)), STEP_GRAPH: _step(Graph(config, weights))}


class _Layout(NamedTuple):
    real: str  # (N,) places in the flattened rows
    source: str  # (R, T) places among the real tokens
    mask: str  # (R, 1, T, S)

    @classmethod
    def given(cls, graph: Graph, prefix: str) -> "_Layout":
        return cls(
            graph.input(f"{prefix}real"),
            graph.input(f"{prefix}source"),
            graph.input(f"{prefix}mask", BOOLEANS),
        )


def _by_head(graph: Graph, depth: int, part: str, states: str, layout: _Layout) -> str:
    heads = graph.op("Reshape", graph.linear(f"layers.{depth}.{part}", states), [0, graph.config.heads, -1])
    return graph.op(
        "Transpose", graph.op("Gather", heads, layout.source), perm=_SWAP_HEADS_AND_TOKENS
    )  # (R, H, T, d)


def _rest_of_layer(graph: Graph, depth: int, states: str, attended: str, layout: _Layout) -> str:
    name = f"layers.{depth}"
    attended = graph.op("Transpose", attended, perm=_SWAP_HEADS_AND_TOKENS)
    attended = graph.op(
        "Gather", graph.op("Reshape", attended, [-1, graph.config.width]), layout.real
    )  # (N, D)
    states = graph.norm(f"{name}.attention_norm", states, graph.linear(f"{name}.attention_out", attended))
    change = graph.linear(f"{name}.contract", graph.op("Gelu", graph.linear(f"{name}.expand", states)))
    return graph.norm(f"{name}.out_norm", states, change)


def _read(graph: Graph) -> bytes:
    """Its token inputs are the real tokens alone: (N,), and (N, F) for the features."""
    layout = _Layout.given(graph, "")
    states = graph.norm(
        "embedding_norm",
        graph.embed("words", graph.input("words")),
        graph.op("ReduceSum", graph.embed("features", graph.input("features")), [1], keepdims=0),
        graph.embed("positions", graph.input("positions")),
        graph.embed("segments", QUESTION_SEGMENT),
    )
    for depth in range(graph.config.depth):
        keys, values = (
            graph.output(f"{part}{depth}", _by_head(graph, depth, part, states, layout))
            for part in ("key", "value")
        )
        if depth < graph.config.depth - 1:
            attended = graph.op(
                "Attention", _by_head(graph, depth, "query", states, layout), keys, values, layout.mask
            )
            states = _rest_of_layer(graph, depth, states, attended, layout)
    graph.output("question", graph.op("Gather", states, layout.source))
    return graph.serialised()


def _softmax(graph: Graph, scores: str, mask: str) -> str:
    """Over the last axis. Unseen keys get a tiny share and not a subnormal one, which some CPUs crawl on."""
    scores = graph.op("Add", scores, graph.op("Where", mask, 0.0, _UNSEEN))
    least = graph.op("Sub", graph.op("ReduceMax", scores, [-1]), _NEGLIGIBLE_NATS)
    return graph.op("Softmax", graph.op("Max", scores, least))


def _attend(graph: Graph, depth: int, states: str, layout: _Layout) -> tuple[str, str]:
    """What new expression tokens attend to (R, H, T, d), and their scores over the fixed keys (R, H, T, S).

    Keys and values come in two parts, so that a step copies only the short one that grows: the fixed
    part is Z and the question, and the recent part is the expression.
    """
    parts = {}
    for part in ("key", "value"):
        past, new = graph.input(f"recent_{part}{depth}", FLOATS), _by_head(graph, depth, part, states, layout)
        recent = graph.output(f"{part}{depth}", graph.op("Concat", past, new, axis=2))
        parts[part] = graph.input(f"fixed_{part}{depth}", FLOATS), recent
    queries, scale = (
        _by_head(graph, depth, "query", states, layout),
        (graph.config.width // graph.config.heads) ** -0.5,
    )
    scores = [
        graph.op("FusedMatMul", queries, keys, transB=1, alpha=scale, domain=MICROSOFT)
        for keys in parts["key"]
    ]
    shares = _softmax(graph, graph.op("Concat", *scores, axis=3), layout.mask)
    border = graph.op("Shape", scores[0], start=3)
    fixed = graph.op("MatMul", graph.op("Slice", shares, [0], border, [3]), parts["value"][0])
    recent = graph.op("MatMul", graph.op("Slice", shares, border, [2**31], [3]), parts["value"][1])
    return graph.op("Add", fixed, recent), scores[0]


def _step(graph: Graph) -> bytes:
    config, lower, upper = graph.config, _Layout.given(graph, "lower_"), _Layout.given(graph, "upper_")
    states = graph.norm(
        "embedding_norm",
        graph.embed("targets", graph.input("tokens")),
        graph.embed("positions", graph.input("positions")),
        graph.embed("segments", EXPRESSION_SEGMENT),
    )
    if config.reads_copied:
        states = graph.op("Add", states, graph.linear("copied_reader", graph.input("copied", FLOATS)))
    for depth in range(config.depth):
        if depth == config.representation_layers:
            states = graph.op("Gather", states, graph.input("upper_items"))
        layout = lower if depth < config.representation_layers else upper
        attended, scores = _attend(graph, depth, states, layout)
        states = _rest_of_layer(graph, depth, states, attended, layout)

    chances = graph.op(
        "Gather", graph.op("Softmax", graph.linear("generator", states)), upper.source
    )  # (R, T, V)
    if config.copy:
        offered = graph.input("copyable", BOOLEANS)  # (R, L); the question is the end of the fixed part
        scores = graph.op("Slice", scores, graph.op("Neg", graph.op("Shape", offered, start=1)), [2**31], [3])
        scores = graph.op("Where", graph.op("Unsqueeze", offered, [1, 2]), scores, _UNSEEN)
        copied = graph.op("ReduceMean", graph.op("Softmax", scores), [1], keepdims=0)  # (R, T, L)
        p_gen = graph.op("Gather", graph.op("Sigmoid", graph.linear("generate_gate", states)), upper.source)
        p_gen = graph.op("Where", graph.op("Unsqueeze", graph.op("ReduceMax", offered, [1]), [1]), p_gen, 1.0)
        parts = graph.op("Mul", p_gen, chances), graph.op("Mul", graph.op("Sub", 1.0, p_gen), copied)
        chances = graph.op("Concat", *parts, axis=2)
    graph.output("chances", chances)  # (R, T, V + L): of generating each symbol, then of copying each token
    return graph.serialised()
