"""One step of the beam search, over the expectation of the paths (Eq. 6).

Shapes: B problems, W beams, P paths, O outputs, E expression tokens fed so far.
"""

from typing import NamedTuple

from solver_service.model.arrays import Array, library_of
from solver_service.model.grammar import Grammar
from solver_service.model.inputs import Steps
from solver_service.model.runners import Runner
from solver_service.model.state import State

SMALLEST_PROBABILITY = 1e-12
IMPOSSIBLE = float("-inf")


class Beams(NamedTuple):
    tokens: Array  # (B, W, t) the start token first, and as padding at either end
    scores: Array  # (B, W)
    path_scores: Array  # (B, W, P)
    owed: Array  # (B, W)
    ancestors: Array  # (B, W, E) the cached tokens that are this beam's past

    @property
    def alive(self) -> Array:
        return (self.owed > 0) & (self.scores > IMPOSSIBLE)

    def select(self, problems: Array) -> "Beams":
        return Beams(*(array[problems] for array in self))


def expectation(probabilities: Array, weights: Array) -> Array:
    """(B, P, T, O) weighted by (B, P) -> (B, T, O)"""
    return (probabilities * weights[:, :, None, None]).sum(axis=1)


def advance(
    network: Runner, grammar: Grammar, state: State, weights: Array, beams: Beams, margin: float, floor: float
) -> tuple[State, Beams]:
    """One decoding step, as a pure function of arrays."""
    xp, device = library_of(weights), weights.device
    problems, width = beams.scores.shape
    last, alive = beams.tokens[:, :, -1], beams.alive
    written = (beams.tokens != grammar.start).sum(axis=2)
    itself = xp.broadcast_to(xp.eye(width, dtype=xp.bool, device=device), (problems, width, width))
    sees = xp.concatenate([beams.ancestors, itself], axis=2)
    probabilities, state = network.step(state, Steps(last, written, alive, sees))

    owed = beams.owed[:, :, None] + grammar.owes  # (B, W, O)
    room = network.config.max_steps - written[:, :, None] - 2
    mixed = expectation(probabilities, weights)
    allowed = grammar.allows(last, owed, room) & (mixed > 0)
    gains = xp.where(allowed & alive[:, :, None], xp.log(mixed.clip(min=SMALLEST_PROBABILITY)), IMPOSSIBLE)
    gains[:, :, grammar.start] = xp.where(alive, IMPOSSIBLE, 0.0)

    totals = (beams.scores[:, :, None] + gains).reshape(problems, -1)
    rows, choices = xp.arange(problems, device=device)[:, None], xp.argsort(-totals, 1)[:, :width]
    scores = totals[rows, choices]
    parents, tokens = choices // gains.shape[2], choices % gains.shape[2]
    path_gains = xp.log(probabilities[rows, :, parents, tokens].clip(min=SMALLEST_PROBABILITY))  # (B, W, P)
    return state, Beams(
        xp.concatenate([beams.tokens[rows, parents], tokens[:, :, None]], axis=2),
        xp.where(scores < (scores[:, :1] - margin).clip(min=floor), IMPOSSIBLE, scores),
        beams.path_scores[rows, parents] + path_gains * alive[rows, parents][:, :, None],
        owed[rows, parents, tokens],
        sees[rows, parents],
    )
