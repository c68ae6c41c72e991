"""Beam search: the steps, until each problem's expressions are whole."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solver_service.decode.buckets import advance_in_buckets
from solver_service.decode.step import IMPOSSIBLE, Beams, advance
from solver_service.model.arrays import Array, library_of
from solver_service.model.grammar import Grammar
from solver_service.model.runners import Runner
from solver_service.model.state import State

Pay = Callable[[int, int, int], bool]
"""Told after each step of a problem's place, its beams still alive and the expression tokens fed so far."""


class Hypothesis(NamedTuple):
    tokens: tuple[int, ...]
    """Without the start token."""
    log_probability: float
    path_log_probabilities: tuple[float, ...]


def beam_search(
    network: Runner,
    grammar: Grammar,
    state: State,
    weights: Array,
    width: int,
    margin: float = float("inf"),
    floor: float = IMPOSSIBLE,
    may_go_on: Pay | None = None,
) -> list[list[Hypothesis]]:
    """Each problem's whole expressions, likeliest first.

    A beam is dropped when its log probability falls `margin` behind the best one's, or under `floor`.
    A problem that `may_go_on` stops keeps the expressions that are whole by then.
    """
    problems = len(weights)
    scores = np.full((problems, width), IMPOSSIBLE, dtype=np.float32)
    scores[:, 0] = 0
    first = Beams(
        np.full((problems, width, 1), grammar.start),
        scores,
        np.zeros((problems, width, state.paths), dtype=np.float32),
        np.ones((problems, width), dtype=np.int64),
        np.zeros((problems, width, 0), dtype=bool),
    )
    return search_from(
        network, grammar, state, weights, Beams(*map(network.array, first)), margin, floor, may_go_on
    )


def search_from(
    network: Runner,
    grammar: Grammar,
    state: State,
    weights: Array,
    beams: Beams,
    margin: float,
    floor: float,
    may_go_on: Pay | None = None,
) -> list[list[Hypothesis]]:
    """`state` holds each beam's tokens but its last."""
    places = np.arange(len(weights))
    found: list[list[Hypothesis]] = [[] for _ in places]
    step = advance_in_buckets if network.replays else advance
    for _ in range(network.config.max_steps - 1):
        state, beams = step(network, grammar, state, weights, beams, margin, floor)
        counts, fed = (
            zip(places.tolist(), beams.alive.sum(axis=1).tolist(), strict=True),
            beams.ancestors.shape[2],
        )
        going = np.array(
            [alive > 0 and (not may_go_on or may_go_on(place, alive, fed)) for place, alive in counts]
        )
        if going.all():
            continue
        ended = _harvest(beams.select(network.array(np.flatnonzero(~going))), grammar)
        for place, hypotheses in zip(places[~going], ended, strict=True):
            found[place] = hypotheses
        if not going.any():
            break
        rest = network.array(np.flatnonzero(going))
        state, beams, weights, places = state.select(rest), beams.select(rest), weights[rest], places[going]
    return found


def _harvest(beams: Beams, grammar: Grammar) -> list[list[Hypothesis]]:
    scores = library_of(beams.scores).where(beams.alive, IMPOSSIBLE, beams.scores)
    problems = zip(beams.tokens.tolist(), scores.tolist(), beams.path_scores.tolist(), strict=True)
    return [
        [
            Hypothesis(tuple(token for token in tokens if token != grammar.start), score, tuple(path_scores))
            for tokens, score, path_scores in zip(*problem, strict=True)
            if score > IMPOSSIBLE
        ]
        for problem in problems
    ]
