"""Beam search over the expectation of the paths (Eq. 6), and the scoring of given expressions.

Shapes: B problems, W beams, P paths, O outputs, E expression tokens fed so far.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from solver_service.model.inputs import Steps, pad, presence
from solver_service.model.network import Network, State

SMALLEST_PROBABILITY = 1e-12
IMPOSSIBLE = float("-inf")
# A beam under a thousandth of the best one's probability almost never wins, and costs as much.
PRUNE_BEHIND = 7.0


class Grammar(NamedTuple):
    """Which outputs may come next. An expression is whole when it owes no more operands."""

    start: int
    owes: Tensor  # (O,) operands that each output adds to those owed: 1 for `+`, -1 for a number
    follows: Tensor  # (O, O) whether the second may come straight after the first
    operand_length: int
    """The fewest tokens that one operand takes."""

    def to(self, device: torch.device) -> "Grammar":
        return self._replace(owes=self.owes.to(device), follows=self.follows.to(device))


class Hypothesis(NamedTuple):
    tokens: tuple[int, ...]
    """Without the start token."""
    log_probability: float
    path_log_probabilities: tuple[float, ...]


class Beams(NamedTuple):
    tokens: Tensor  # (B, W, t) from the start token on, which also pads a finished beam
    scores: Tensor  # (B, W)
    path_scores: Tensor  # (B, W, P)
    owed: Tensor  # (B, W)
    ancestors: Tensor  # (B, W, E) the cached tokens that are this beam's past

    @property
    def alive(self) -> Tensor:
        return (self.owed > 0) & (self.scores > IMPOSSIBLE)

    def select(self, problems: Tensor) -> "Beams":
        return Beams(*(tensor[problems] for tensor in self))


def expectation(probabilities: Tensor, weights: Tensor) -> Tensor:
    """(B, P, T, O) weighted by (B, P) -> (B, T, O)"""
    return (probabilities * weights[:, :, None, None]).sum(dim=1)


def advance(
    network: Network, grammar: Grammar, state: State, weights: Tensor, beams: Beams
) -> tuple[State, Beams]:
    """One decoding step, as a pure function of tensors."""
    problems, width, length = beams.tokens.shape
    last, alive = beams.tokens[:, :, -1], beams.alive
    itself = torch.eye(width, dtype=torch.bool, device=last.device).expand(problems, -1, -1)
    sees = torch.cat([beams.ancestors, itself], dim=2)
    probabilities, state = network.step(state, Steps(last, torch.full_like(last, length - 1), alive, sees))

    owed = beams.owed[:, :, None] + grammar.owes  # (B, W, O)
    room = network.config.max_steps - length - 1
    allowed = grammar.follows[last] & (owed * grammar.operand_length <= room)
    gains = expectation(probabilities, weights).log().masked_fill(~allowed, IMPOSSIBLE)
    stay = torch.full_like(gains, IMPOSSIBLE)
    stay[:, :, grammar.start] = 0
    gains = torch.where(alive[:, :, None], gains, stay)

    scores, choices = (beams.scores[:, :, None] + gains).flatten(1).topk(width, dim=1)
    scores = scores.masked_fill(scores < scores[:, :1] - PRUNE_BEHIND, IMPOSSIBLE)
    parents, tokens = choices // gains.shape[2], choices % gains.shape[2]
    rows = torch.arange(problems, device=last.device)[:, None]
    path_gains = probabilities[rows, :, parents, tokens].clamp(min=SMALLEST_PROBABILITY).log()  # (B, W, P)
    return state, Beams(
        torch.cat([beams.tokens[rows, parents], tokens[:, :, None]], dim=2),
        scores,
        beams.path_scores[rows, parents] + path_gains * alive[rows, parents][:, :, None],
        owed[rows, parents, tokens],
        sees[rows, parents],
    )


def beam_search(
    network: Network, grammar: Grammar, state: State, weights: Tensor, width: int
) -> list[list[Hypothesis]]:
    """Each problem's whole expressions, likeliest first."""
    problems, device = len(weights), weights.device
    scores = torch.full((problems, width), IMPOSSIBLE, device=device)
    scores[:, 0] = 0
    beams = Beams(
        torch.full((problems, width, 1), grammar.start, device=device),
        scores,
        torch.zeros(problems, width, state.paths, device=device),
        torch.ones(problems, width, dtype=torch.long, device=device),
        torch.zeros(problems, width, 0, dtype=torch.bool, device=device),
    )
    found: list[list[Hypothesis]] = [[] for _ in range(problems)]
    places = torch.arange(problems, device=device)
    while True:
        state, beams = advance(network, grammar, state, weights, beams)
        going = beams.alive.any(dim=1)
        if going.all():
            continue
        for place, hypotheses in zip(
            places[~going].tolist(), _harvest(beams.select(~going), grammar), strict=True
        ):
            found[place] = hypotheses
        if not going.any():
            return found
        rest = going.nonzero().squeeze(1)
        state, beams, weights, places = state.select(rest), beams.select(rest), weights[rest], places[rest]


def _harvest(beams: Beams, grammar: Grammar) -> list[list[Hypothesis]]:
    problems = zip(beams.tokens.tolist(), beams.scores.tolist(), beams.path_scores.tolist(), strict=True)
    return [
        [
            Hypothesis(tuple(token for token in tokens if token != grammar.start), score, tuple(path_scores))
            for tokens, score, path_scores in zip(*problem, strict=True)
            if score > IMPOSSIBLE
        ]
        for problem in problems
    ]


def score_expressions(
    network: Network, start: int, state: State, weights: Tensor, given: Sequence[Sequence[tuple[int, ...]]]
) -> list[list[Hypothesis]]:
    """The probability of each problem's `given` expressions, in one pass that feeds a shared prefix once."""
    tries = [_prefixes(expressions) for expressions in given]
    tokens = [np.array([prefix[-1] if prefix else start for prefix in trie]) for trie in tries]
    positions = [np.array([len(prefix) for prefix in trie]) for trie in tries]
    longest = max(map(len, tries))
    sees = np.zeros((len(tries), longest, longest), dtype=bool)
    for row, trie in zip(sees, tries, strict=True):
        for prefix, node in trie.items():
            row[node] = row[trie[prefix[:-1]]]
            row[node, node] = True
    steps = Steps(pad(tokens), pad(positions), presence(tokens), torch.from_numpy(sees))
    probabilities, _ = network.step(state, Steps(*(tensor.to(weights.device) for tensor in steps)))
    together = torch.cat([expectation(probabilities, weights)[:, None], probabilities], dim=1)
    logs = together.clamp(min=SMALLEST_PROBABILITY).log().cpu().numpy()  # (B, 1 + P, nodes, O)

    def score(problem: int, expression: tuple[int, ...]) -> Hypothesis:
        nodes = [tries[problem][expression[:place]] for place in range(len(expression))]
        mixed, *paths = logs[problem][:, nodes, list(expression)].sum(axis=1).tolist()
        return Hypothesis(expression, mixed, tuple(paths))

    return [[score(problem, one) for one in expressions] for problem, expressions in enumerate(given)]


def _prefixes(expressions: Sequence[tuple[int, ...]]) -> dict[tuple[int, ...], int]:
    """A node number for every proper prefix, parents first."""
    nodes: dict[tuple[int, ...], int] = {(): 0}
    for expression in expressions:
        for length in range(1, len(expression)):
            nodes.setdefault(expression[:length], len(nodes))
    return nodes
