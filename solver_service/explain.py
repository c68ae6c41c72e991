"""A chosen expression as a solution that a teacher can follow and check."""

from collections import Counter
from dataclasses import replace

import numpy as np

from mwp_core.answers import format_answer
from mwp_core.answers.showing import refusal, worked_out
from mwp_core.expression import Expression, evaluate, numbers, to_text, value_text
from mwp_core.solution import Alternative, Neighbour, Solution, SolveOptions
from mwp_core.text.screening import Objection
from solver_service.case import Case
from solver_service.model.folder import ModelSettings
from solver_service.rank.candidates import Candidate

_ALTERNATIVES_SHOWN = 3
_LEAST_ALTERNATIVE = 0.01
_PERHAPS_MISSING, _SURELY_MISSING = 0.2, 0.5
_MISSING = Objection(
    "missing_quantity", "a fact seems to be missing: an amount that the answer needs is not given"
)
_WORK_LIMIT = Objection(
    "work_limit", "the search reached its limit of work; shorten the problem, or lower k or beam"
)


def explain(case: Case, settings: ModelSettings, options: SolveOptions) -> Solution:
    question, min_confidence = case.question, options.min_confidence
    if min_confidence is None:
        min_confidence = settings.least_solved(question.language)
    if not case.candidates:
        reason = "no expression that fits the problem has a value; check for a division by zero"
        return refusal("no_value", reason, question)
    best = case.candidates[0]
    values = [one.value for one in case.candidates]
    others = [one for place, one in enumerate(case.candidates) if values.index(one.value) == place > 0]
    alternatives = [
        Alternative(
            format_answer(question.text, other.tree),
            value_text(other.value),
            to_text(other.tree),
            round(other.confidence, 2),
        )
        for other in others[:_ALTERNATIVES_SHOWN]
        if other.confidence >= _LEAST_ALTERNATIVE
    ]
    solution = replace(
        worked_out(question, _shown_tree(best)),
        confidence=round(best.confidence, 2),
        neighbours=_weighted_neighbours(case, best),
        alternatives=alternatives,
        source="memory" if best.stored else "model",
    )
    if objection := _objection(case):
        # The confidence was fitted on sound answers to proper problems, and says nothing of this one.
        solution = replace(solution, confidence=0.0)
    elif solution.confidence < min_confidence:
        objection = _likely_cause(case) or Objection(
            "low_confidence",
            f"the confidence is under {min_confidence:g}; check the answer, or teach a problem like this",
        )
    else:
        return solution
    return replace(solution, status="unsure", reason=objection.reason, reason_code=objection.code)


def _objection(case: Case) -> Objection | None:
    best = case.candidates[0]
    if best.stored or case.objection:
        return None if best.stored else case.objection
    taught = any(move.analogue.same_wording for move in best.moves)
    if case.missing > _SURELY_MISSING and not taught:
        return _likely_cause(case)
    return best.objection or (_WORK_LIMIT if case.budget.cut else None)


def _likely_cause(case: Case) -> Objection | None:
    """Where the network's own favourite lacked a fact, that is why nothing else convinces."""
    objection = max(case.candidates, key=lambda one: one.log_probability).objection
    if objection and objection.code == "missing_quantity":
        return objection
    return _MISSING if case.missing > _PERHAPS_MISSING else None


def _shown_tree(candidate: Candidate) -> Expression:
    """The model writes a normal form; a neighbour with the same sum shows how a teacher sets it out."""
    used = Counter(numbers(candidate.tree))
    moves = [
        move for move in candidate.moves if move.analogue.same_wording or Counter(numbers(move.tree)) == used
    ]
    moves = [move for move in moves if evaluate(move.tree) == candidate.value]  # Not converted or rounded.
    if not moves:
        return candidate.tree
    return max(moves, key=lambda move: (move.analogue.same_text, move.strength)).tree


def _weighted_neighbours(case: Case, chosen: Candidate) -> list[Neighbour]:
    """Each one's share of the answer: its weight, by how likely it made the answer or gave it itself."""
    if not case.analogues:
        return []
    support = [
        analogue.weight
        * (
            np.exp(chosen.path_log_probability(analogue.path))
            + max((move.strength for move in chosen.moves if move.analogue is analogue), default=0.0)
        )
        for analogue in case.analogues
    ]
    total = sum(support) or 1.0
    return [
        replace(analogue.neighbour, weight=round(float(share / total), 2))
        for analogue, share in zip(case.analogues, support, strict=True)
    ]
