"""From recalled problems to the paths that a batch decodes along."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver_service.decode.step import SMALLEST_PROBABILITY
from solver_service.model.arrays import Array, floats_on_host, library_of
from solver_service.model.inputs import Ids, Questions, QuestionTokens, Steps, presence
from solver_service.model.runners import Runner
from solver_service.model.state import KeyValues, State


class Encoded(NamedTuple):
    """A solved problem as Z. Nothing in it depends on X, so it can be kept."""

    keys_values: Array  # (2 * analogy layers, H, S, d)
    log_probability: float
    """Of its own expression, as the model would have written it alone."""


def encode(network: Runner, questions: Sequence[QuestionTokens], expressions: Sequence[Ids]) -> list[Encoded]:
    """Each expression begins with the start token."""
    if not questions:
        return []
    steps = Steps.causal(expressions, network.array)
    probabilities, state = network.step(network.read(Questions.of(questions, network.array)), steps)
    logs = np.log(floats_on_host(probabilities[:, 0]).clip(min=SMALLEST_PROBABILITY))  # (B, T, O)
    cache = network.as_neighbours(state, steps.present)
    stack = library_of(cache.present).stack
    return [
        Encoded(
            stack([part[row] for part in cache.fixed])[:, :, cache.present[row]],
            float(logs[row, np.arange(len(expression) - 1), expression[1:]].sum()),
        )
        for row, expression in enumerate(expressions)
    ]


def with_neighbours(network: Runner, alone: State, paths: Sequence[Sequence[Encoded | None]]) -> State:
    """`paths[b][p]` is the Z for path p of problem b, or None for no Z. All problems have as many paths."""
    own = alone.upper
    rows = [path and path.keys_values for problem in paths for path in problem]
    present = network.array(presence([() if row is None else row[0, 0] for row in rows]))
    problems, heads, length, size = own.fixed[0].shape
    xp, room = library_of(present), present.shape[1]
    # Z and the question go straight to their places, since copying keys takes as long as a step does.
    shape = (len(own.fixed), len(rows), heads, room + length, size)  # (2 * layers, B * P, H, S, d)
    joined = xp.empty(shape, dtype=own.fixed[0].dtype, device=present.device)
    for place, row in enumerate(rows):
        used = 0 if row is None else row.shape[2]
        joined[:, place, :, used:room] = 0
        if row is not None:
            joined[:, place, :, :used] = row
    if network.config.question_sees_neighbour:
        return network.relate(alone, KeyValues.of(list(joined[:, :, :, :room]), present))
    for part, question in zip(joined, own.fixed, strict=True):
        part.reshape(problems, -1, *shape[2:])[:, :, :, room:] = question[:, None]
    present = xp.concatenate([present, own.present[alone.owners(len(rows) // problems)]], axis=1)
    return alone._replace(upper=KeyValues.of(list(joined), present))
