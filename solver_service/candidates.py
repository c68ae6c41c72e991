"""Possible answers to a question, each with all that speaks for it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from mwp_core.errors import InputError
from mwp_core.expression import Expression, evaluate
from mwp_core.quantities import Question
from mwp_core.solution import Neighbour
from solver_service.likeness import Likeness
from solver_service.model.search import Hypothesis
from solver_service.moving import Move


@dataclass(frozen=True)
class Analogue:
    """A neighbour as it stands to the question."""

    neighbour: Neighbour
    weight: float
    """Eq. 1."""
    likeness: Likeness
    same_wording: bool
    same_text: bool
    log_probability: float
    """Of its own expression under the model: low for a type that the model does not know."""


@dataclass(frozen=True)
class Vote:
    """A neighbour's expression, moved onto the question, gives this candidate's value."""

    analogue: Analogue
    move: Move


@dataclass(frozen=True)
class Proposal:
    tree: Expression
    hypothesis: Hypothesis
    """Its first path is the one with no neighbour."""
    vote: Vote | None = None


@dataclass
class Candidate:
    value: Fraction
    tree: Expression
    """The likeliest expression with this value."""
    hypotheses: list[Hypothesis] = field(default_factory=list)
    votes: list[Vote] = field(default_factory=list)

    @property
    def log_probability(self) -> float:
        return float(np.logaddexp.reduce([one.log_probability for one in self.hypotheses]))

    def path_log_probability(self, path: int) -> float:
        return float(np.logaddexp.reduce([one.path_log_probabilities[path] for one in self.hypotheses]))


@dataclass(frozen=True)
class Deliberation:
    question: Question
    analogues: list[Analogue]
    candidates: list[Candidate]
    """Likeliest first."""
    unknown_share: float
    """Of the question's word pieces, those that the model does not know."""


def pool(proposals: Iterable[Proposal]) -> list[Candidate]:
    """Expressions with no value are dropped, and those with equal values add up their probability."""
    by_value: dict[Fraction, Candidate] = {}
    for proposal in sorted(proposals, key=lambda proposal: -proposal.hypothesis.log_probability):
        try:
            value = evaluate(proposal.tree)
        except InputError:
            continue
        candidate = by_value.setdefault(value, Candidate(value, proposal.tree))
        if all(known.tokens != proposal.hypothesis.tokens for known in candidate.hypotheses):
            candidate.hypotheses.append(proposal.hypothesis)
        if proposal.vote:
            candidate.votes.append(proposal.vote)
    return sorted(by_value.values(), key=lambda candidate: -candidate.log_probability)
