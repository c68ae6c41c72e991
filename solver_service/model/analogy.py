"""From recalled problems to the paths that a batch decodes along."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from solver_service.model.inputs import NOT_COPYABLE, Ids, Questions, QuestionTokens, Steps
from solver_service.model.layers import Cache
from solver_service.model.network import Network, State
from solver_service.model.search import SMALLEST_PROBABILITY


class Encoded(NamedTuple):
    """A solved problem as Z. Nothing in it depends on X, so it can be kept."""

    keys_values: Tensor  # (S, 2 * analogy layers, H, d): every layer's keys, then every layer's values
    copyable_states: Tensor  # (copyable tokens, D)
    log_probability: float
    """Of its own expression, as the model would have written it alone."""


def encode(
    network: Network, questions: Sequence[QuestionTokens], expressions: Sequence[Ids]
) -> list[Encoded]:
    """Each expression begins with the start token."""
    if not questions:
        return []
    steps = Steps.causal(expressions, network.device)
    probabilities, state = network.step(network.read(Questions.of(questions, network.device)).alone, steps)
    following = probabilities[:, 0, :-1].gather(2, steps.tokens[:, 1:, None]).squeeze(2)  # (B, T - 1)
    logs = (following.clamp(min=SMALLEST_PROBABILITY).log() * steps.present[:, 1:]).sum(dim=1).tolist()
    cache = network.as_neighbours(state, steps.present)
    keys_values = torch.stack([*cache.keys, *cache.values], dim=2)
    return [
        Encoded(keys_values[row, cache.present[row]], copyable_states(state, row), log)
        for row, log in enumerate(logs)
    ]


def copyable_states(state: State, problem: int) -> Tensor:
    return state.question[problem, state.copies[problem] != NOT_COPYABLE]


def begin(
    network: Network, questions: Sequence[QuestionTokens], paths: Sequence[Sequence[Encoded | None]]
) -> State:
    """`paths[b][p]` is the Z for path p of problem b, or None for no Z. All problems have as many paths."""
    reading = network.read(Questions.of(questions, network.device))
    keys = reading.alone.upper.keys
    nothing = keys[0].new_zeros(0, 2 * len(keys), *keys[0].shape[2:])
    rows = [nothing if encoded is None else encoded.keys_values for problem in paths for encoded in problem]
    by_layer = pad_sequence(rows, batch_first=True).unbind(dim=2)  # each (B * P, S, H, d)
    lengths = torch.tensor([len(row) for row in rows], device=network.device)
    present = torch.arange(by_layer[0].shape[1], device=network.device) < lengths[:, None]
    return network.relate(reading, Cache(list(by_layer[: len(keys)]), list(by_layer[len(keys) :]), present))
