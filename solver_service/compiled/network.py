"""Runs a model's ONNX graphs behind the same methods as the torch network."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from solver_service.model.inputs import Questions, Steps
from solver_service.model.state import Cache, Reading, State
from solver_service.stored import READ_GRAPH, STEP_GRAPH, StoredModel

Values = dict[str, NDArray[Any]]
# The graphs keep heads before tokens; a `Cache` sees the same memory the other way round.
_SWAP_HEADS_AND_TOKENS = (0, 2, 1, 3)


class _Session:
    def __init__(self, graph: bytes, weights: Values, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Shapes never repeat, and idle workers must not spin while the other graph or the caller works.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        used = [name for name in weights if name.encode() in graph]
        self._weights = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[name]) for name in used]
        options.add_external_initializers(used, self._weights)
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [value.name for value in self._session.get_outputs()]

    def run(self, values: Values) -> Values:
        results = self._session.run(None, {name: np.ascontiguousarray(values[name]) for name in self._inputs})
        return dict(zip(self._outputs, results, strict=True))


class CompiledNetwork:
    """Thread-safe. Only for a network whose question does not see its neighbour."""

    on_gpu = False

    def __init__(self, model: StoredModel, threads: int) -> None:
        self.config = model.config
        self._read = _Session(model.graphs[READ_GRAPH], model.weights, threads)
        self._step = _Session(model.graphs[STEP_GRAPH], model.weights, threads)
        self._marks = model.weights["neighbour_mark"].reshape(
            self.config.analogy_layers, 2, self.config.heads, -1
        )
        self._lower = range(self.config.representation_layers)
        self._upper = range(self.config.representation_layers, self.config.depth)

    def array(self, values: NDArray[Any]) -> NDArray[Any]:
        return values

    def inferring(self) -> AbstractContextManager[object]:
        return nullcontext()

    def read(self, questions: Questions) -> Reading:
        present = questions.present
        mask = np.broadcast_to(present[:, None], (*present.shape, present.shape[1]))
        results = self._read.run(
            {
                "words": questions.words[present],
                "features": questions.features[present],
                "positions": np.nonzero(present)[1],
                **_layout("", present, mask),
            }
        )
        lower, upper = _cache(results, self._lower, present), _cache(results, self._upper, present)
        # Item memories are for reading the question again beside Z, which this network never does.
        no_items = results["question"][:, :0]
        return Reading(
            State(questions.copies, questions.symbols, results["question"], lower, upper), no_items
        )

    def as_neighbours(self, solved: State, expression_present: NDArray[np.bool_]) -> Cache:
        return solved.upper.marked(self._marks, expression_present)

    def relate(self, reading: Reading, neighbours: Cache) -> State:
        return reading.alone.after(neighbours)

    def step(self, state: State, steps: Steps) -> tuple[NDArray[np.float32], State]:
        owners, present = state.owners(state.paths), steps.present
        lower = _layout("lower_", present, state.lower.mask(steps.sees))
        sources = (steps.tokens[:, :, None] == state.copies[:, None]).astype(np.float32)  # (B, T, L)
        copied = sources @ state.question / sources.sum(axis=2, keepdims=True).clip(min=1)
        question_end = np.array([state.upper.present.shape[1]])
        results = self._step.run(
            {
                "tokens": steps.tokens[present],
                "positions": steps.positions[present] + self.config.window,
                "copied": copied[present],
                "upper_items": lower["lower_source"][owners][present[owners]],
                "copies": state.copies[owners],
                "question_start": question_end - state.copies.shape[1],
                "question_end": question_end,
                **lower,
                **_layout("upper_", present[owners], state.upper.mask(steps.sees[owners])),
                **dict(_past(state.lower, self._lower)),
                **dict(_past(state.upper, self._upper)),
            }
        )
        grown = state._replace(
            lower=_cache(results, self._lower, state.lower.present),
            upper=_cache(results, self._upper, state.upper.present),
        )
        return self._by_output(results["chances"], state), grown

    def _by_output(self, chances: NDArray[np.float32], state: State) -> NDArray[np.float32]:
        """Add up every way to produce one value: (B * P, T, V + L) -> (B, P, T, O)."""
        outputs = np.concatenate([state.symbols, state.copies.clip(min=0)], axis=1)[:, : chances.shape[2]]
        shape = (len(outputs), state.paths, chances.shape[1], self.config.outputs)
        starts = np.arange(0, np.prod(shape), shape[3]).reshape(len(outputs), -1, 1)
        totals = np.bincount((starts + outputs[:, None]).ravel(), chances.ravel(), int(np.prod(shape)))
        return totals.astype(np.float32).reshape(shape)


def _layout(prefix: str, present: NDArray[np.bool_], mask: NDArray[np.bool_]) -> Values:
    source = (present.cumsum() - 1).clip(min=0).reshape(present.shape)
    return {
        f"{prefix}real": np.flatnonzero(present),
        f"{prefix}source": source,
        f"{prefix}mask": mask[:, None],
    }


def _past(cache: Cache, depths: range) -> Iterator[tuple[str, NDArray[np.float32]]]:
    for depth, keys, values in zip(depths, cache.keys, cache.values, strict=True):
        yield f"past_key{depth}", keys.transpose(_SWAP_HEADS_AND_TOKENS)
        yield f"past_value{depth}", values.transpose(_SWAP_HEADS_AND_TOKENS)


def _cache(results: Values, depths: range, present: NDArray[np.bool_]) -> Cache:
    keys, values = (
        [results[f"{part}{depth}"].transpose(_SWAP_HEADS_AND_TOKENS) for depth in depths]
        for part in ("key", "value")
    )
    return Cache(keys, values, present)
