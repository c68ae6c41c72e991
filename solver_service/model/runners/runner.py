"""Between decoding's state and the network's named inputs and outputs, in numpy and torch alike.

Stored ONNX graphs know these names. Token inputs hold the real tokens alone, and a layout says how they
stand in padded rows: `real` (N,) are their places in the flattened rows, `source` (R, T) is each place's
real token, and `mask` (R, 1, T, S) the keys that it sees.

Shapes: B problems, P paths a problem, R rows, T new tokens a row, L question tokens, O outputs.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from solver_service.model.arrays import Array, library_of, sums_by
from solver_service.model.config import NetworkConfig
from solver_service.model.inputs import NOT_COPYABLE, Questions, Steps
from solver_service.model.state import KeyValues, State

if TYPE_CHECKING:
    from solver_service.model.runners.replays import Replays

Named = dict[str, Array]


class Runner(ABC):
    config: NetworkConfig
    marks: Array  # (analogy layers, 2, D) what tells Z's keys and values from X's
    workers = 1
    on_gpu = False
    replays: "Replays | None" = None
    """Where the device can record a step of one shape, and run it again at a single launch."""

    @abstractmethod
    def array(self, values: NDArray[Any]) -> Array:
        """As this runner's own kind of array, on its device."""

    @abstractmethod
    def inferring(self, *, one_core: bool = False) -> AbstractContextManager[None]:
        """Decode within this. With `one_core`, up to `workers` threads do so side by side."""

    @abstractmethod
    def run(self, method: str, given: Named) -> Named:
        """The network's `read` or `step`."""

    def read(self, questions: Questions) -> State:
        """Ready to decode with no neighbour: the inductive path."""
        present = questions.present
        xp, (rows, length) = library_of(present), present.shape
        layout = self.layout("", present, xp.broadcast_to(present[:, None], (rows, length, length)))
        tokens = {name: packed(getattr(questions, name), layout["real"]) for name in ("words", "features")}
        out = self.run("read", layout | tokens | {"positions": layout["real"] % length})
        lower, upper = (
            KeyValues.of(parts(out, depths), present) for depths in (self.config.lower, self.config.upper)
        )
        items = out.get("items", out["question"][:, :0])
        return State(questions.copies, questions.symbols, out["question"], items, lower, upper)

    def as_neighbours(self, solved: State, expression_present: Array) -> KeyValues:
        """Problems whose whole expression has been fed, as Z for others."""
        upper, concatenate = solved.upper, library_of(expression_present).concatenate
        marks = self.marks.reshape(len(upper.fixed), self.config.heads, 1, -1)
        whole = zip(upper.fixed, upper.recent, marks, strict=True)
        marked = [concatenate([fixed, recent], axis=2) + mark for fixed, recent, mark in whole]
        return KeyValues.of(marked, concatenate([upper.present, expression_present], axis=1))

    def relate(self, alone: State, neighbours: KeyValues) -> State:
        """Put a Z before each path. `neighbours` has B * P rows; one with nothing present is no Z at all."""
        return alone._replace(upper=alone.upper.after(neighbours))

    def step(self, state: State, steps: Steps) -> tuple[Array, State]:
        """Feed tokens; get each path's next-token probabilities (B, P, T, O) and the grown state."""
        lower = self.lower_inputs(state, steps)
        out = self.run("step", lower | self.upper_inputs(state, steps, lower["lower_source"]))
        grown = state._replace(lower=state.lower._replace(recent=parts(out, self.config.lower)))
        return self.outcome(grown, out)

    def lower_inputs(self, state: State, steps: Steps) -> Named:
        xp = library_of(steps.tokens)
        given = self.layout("lower_", steps.present, state.lower.mask(steps.sees))
        sources = xp.asarray(steps.tokens[:, :, None] == state.copies[:, None], dtype=state.question.dtype)
        sources = sources / sources.sum(axis=2, keepdims=True).clip(min=1)  # (B, T, L)
        # Not `@`, after which the threads of numpy's BLAS spin on the cores that the network needs.
        copied = xp.einsum("btl,bld->btd", sources, state.question)
        tokens = {"tokens": steps.tokens, "positions": steps.positions + self.config.window, "copied": copied}
        given |= {name: packed(padded, given["lower_real"]) for name, padded in tokens.items()}
        return given | past(state.lower, self.config.lower)

    def upper_inputs(self, state: State, steps: Steps, lower_source: Array) -> Named:
        owners = state.owners(state.paths)  # (B, ...) -> (B * P, ...)
        given = self.layout("upper_", steps.present[owners], state.upper.mask(steps.sees[owners]))
        given["upper_items"] = packed(lower_source[owners], given["upper_real"])
        return (
            given | {"copyable": state.copies[owners] != NOT_COPYABLE} | past(state.upper, self.config.upper)
        )

    def outcome(self, state: State, out: Mapping[str, Array]) -> tuple[Array, State]:
        """Every way to produce one value adds up in that value's output."""
        chances = out["chances"]  # (B * P, T, V + L)
        outputs = library_of(chances).concatenate([state.symbols, state.copies.clip(min=0)], axis=1)
        by_problem = chances.reshape(len(outputs), -1, chances.shape[2])
        probabilities = sums_by(by_problem, outputs[:, : chances.shape[2]], self.config.outputs)
        grown = state._replace(upper=state.upper._replace(recent=parts(out, self.config.upper)))
        return probabilities.reshape(len(outputs), state.paths, chances.shape[1], -1), grown

    def layout(self, name: str, present: Array, mask: Array) -> Named:
        flat = present.reshape(-1)
        real = source = library_of(present).arange(len(flat), device=present.device)
        # On a GPU the padding stays: counting the real tokens would make the host wait for the device.
        if not self.on_gpu:
            # The read graph counts on padding being a repeat of the last real token before it.
            real, source = real[flat], (flat.cumsum(0) - 1).clip(min=0)
        return {
            f"{name}real": real,
            f"{name}source": source.reshape(present.shape),
            f"{name}mask": mask[:, None],
        }


def packed(padded: Array, real: Array) -> Array:
    """(R, T, ...) -> (N, ...)"""
    return padded.reshape(-1, *padded.shape[2:])[real]


def parts(out: Mapping[str, Array], depths: Sequence[int]) -> list[Array]:
    return [out[name] for name in _names(depths)]


def past(held: KeyValues, depths: Sequence[int]) -> Named:
    both = zip(_names(depths), held.fixed, held.recent, strict=True)
    return {
        f"{kind}_{name}": part
        for name, *own in both
        for kind, part in zip(("fixed", "recent"), own, strict=True)
    }


def _names(depths: Sequence[int]) -> list[str]:
    return [f"{part}{depth}" for depth in depths for part in ("key", "value")]
