"""The decoding step in a few fixed shapes, so that a GPU can replay it.

All padding goes in front, so the question's keys stay the last of the fixed ones. Axes: B problems, R paths
of all problems, L question tokens, S keys of Z and the question, E expression tokens fed, T tokens of a beam.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from solver_service.decode.step import Beams, advance
from solver_service.model.arrays import Array
from solver_service.model.grammar import Grammar
from solver_service.model.inputs import NOT_COPYABLE
from solver_service.model.runners import Runner
from solver_service.model.state import KeyValues, State

# With more, the kernels take longer than launching them does, and a recording would only hold memory.
MOST_PROBLEMS = 32
_LEAST_KEYS, _LEAST_TOKENS = 64, 16

_Step = tuple[Grammar, State, Array, Beams]


def advance_in_buckets(
    network: Runner, grammar: Grammar, state: State, weights: Array, beams: Beams, margin: float, floor: float
) -> tuple[State, Beams]:
    """As `advance`. The problems that fill a bucket up have no beam alive."""
    from solver_service.model.runners.replays import Padded  # It needs torch.

    if network.replays is None or len(weights) > MOST_PROBLEMS:
        return advance(network, grammar, state, weights, beams, margin, floor)
    problems, length = _bucket(len(weights), 1), _bucket(state.copies.shape[1], _LEAST_KEYS)
    sizes = {
        "B": problems,
        "R": problems * state.paths,
        "L": length,
        "S": max(length, _bucket(state.upper.present.shape[1], _LEAST_KEYS)),
        "E": _bucket(beams.ancestors.shape[2], _LEAST_KEYS),
        "T": _bucket(beams.tokens.shape[2], _LEAST_TOKENS),
    }
    step, lower, upper = (grammar, state, weights, beams), len(state.lower.fixed), len(state.upper.fixed)
    given = [
        Padded(values, tuple(map(sizes.get, axes, values.shape)), fill)
        for values, axes, fill in _arrays(step)
    ]
    numbers = grammar.start, grammar.operand_length

    def rebuilt(arrays: Sequence[Array]) -> _Step:
        return _from_arrays(iter(arrays), *numbers, lower, upper)

    def computation(inputs: Sequence[Array]) -> list[Array | None]:
        grammar, state, weights, beams = rebuilt(inputs)
        state, beams = advance(network, grammar, state, weights, beams, margin, floor)
        outputs = zip(inputs, _arrays((grammar, state, weights, beams)), strict=True)
        return [None if new is old else new for old, (new, _, _) in outputs]

    _, grown, _, beams = rebuilt(network.replays.run((numbers, margin, floor), computation, given))
    return grown._replace(items=state.items), beams


def _bucket(size: int, least: int) -> int:
    """A power of two."""
    return max(least, 1 << (size - 1).bit_length())


def _arrays(step: _Step) -> Iterator[tuple[Array, str, int]]:
    """Each with its axes, of which `.` is one that is never padded, and what padding holds."""
    grammar, state, weights, beams = step
    yield from ((grammar.owes, ".", 0), (grammar.follows, "..", 0), (weights, "B.", 0))
    yield from ((state.copies, "BL", NOT_COPYABLE), (state.symbols, "B.", 0), (state.question, "BL.", 0))
    for held, rows, keys in ((state.lower, "B", "L"), (state.upper, "R", "S")):
        yield from ((part, f"{rows}.{keys}.", 0) for part in held.fixed)
        yield from ((part, f"{rows}.E.", 0) for part in held.recent)
        yield held.present, rows + keys, 0
    yield from zip(beams, ("B.T", "B.", "B..", "B.", "B.E"), (grammar.start, 0, 0, 0, 0), strict=True)


def _from_arrays(arrays: Iterator[Array], start: int, operand_length: int, *parts: int) -> _Step:
    """The inverse of `_arrays`, but for the item memories, which no step reads."""
    owes, follows, weights, copies, symbols, question = islice(arrays, 6)
    lower, upper = (KeyValues([*islice(arrays, n)], [*islice(arrays, n)], next(arrays)) for n in parts)
    state = State(copies, symbols, question, question[:, :0], lower, upper)
    return Grammar(start, owes, follows, operand_length), state, weights, Beams(*arrays)
