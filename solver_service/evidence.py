"""What speaks for and against a candidate, as named numbers for fitted weights to add up.

None rests on the retriever's scores, so the weights hold for any memory. Stored models know these by name:
a name may be added, but its meaning must not change.
"""

import math
from collections import Counter
from collections.abc import Sequence

from mwp_core.answers import asks_for_count
from mwp_core.expression import numbers
from mwp_core.expression.values import decimal_places
from solver_service.candidates import Analogue, Candidate, Deliberation, Vote

Evidence = dict[str, float]

# Below this the model is just saying "no", and how loudly must not outvote a taught example.
_FLOOR = -14.0
# Beyond these the subject is plainly the same, and more overlap means only the same wording.
_CLEAR_TOPIC, _CLEAR_LEAD = 0.45, 0.2


def weigh(evidence: Evidence, weights: dict[str, float]) -> float:
    return sum(weight * evidence.get(name, 0.0) for name, weight in weights.items())


def candidate_evidence(deliberation: Deliberation) -> list[Evidence]:
    counts = asks_for_count(deliberation.question.text)
    return [
        _from_model(candidate)
        | _from_sense(candidate, deliberation, counts)
        | _from_memory(candidate, deliberation)
        | _from_topic(candidate, deliberation)
        for candidate in deliberation.candidates
    ]


def confidence_evidence(deliberation: Deliberation, chosen: Evidence, share: float) -> Evidence:
    """`share` is the chosen candidate's, among all of them."""
    question, analogues = deliberation.question, deliberation.analogues
    share = min(max(share, 1e-3), 1 - 1e-3)
    return chosen | {
        "bias": 1.0,
        "share": share,
        "share_logit": math.log(share / (1 - share)),
        "english": question.language == "en",
        "quantities": min(len(question.quantities), 8),
        "one_quantity": len(question.quantities) == 1,
        "log_length": math.log(
            1 + sum(map(len, question.segments)) / (4 if question.language == "en" else 1)
        ),
        "unknown_words": deliberation.unknown_share,
        "evident": deliberation.familiarity is None,
        "no_neighbours": not analogues,
        "nearest_likeness": max((analogue.likeness.pairs for analogue in analogues), default=0.0),
        "nearest_topic": max((analogue.topic for analogue in analogues), default=0.0),
        "any_new_rule": max((_new_rule(one, deliberation) * one.topic for one in analogues), default=0.0),
    }


def _from_model(candidate: Candidate) -> Evidence:
    together, alone = candidate.log_probability, candidate.path_log_probability(0)
    return {
        "log_probability": max(together, _FLOOR),
        "probability": math.exp(together),
        "alone_log_probability": max(alone, _FLOOR),
        "alone_probability": math.exp(alone),
    }


def _from_sense(candidate: Candidate, deliberation: Deliberation, counts: bool) -> Evidence:
    value = candidate.value
    given = Counter(quantity.value for quantity in deliberation.question.quantities)
    used = Counter(number.value for number in numbers(candidate.tree))
    places = decimal_places(value)
    fractions_given = any(decimal_places(number) is None for number in given)
    return {
        "negative": value < 0 <= min(given),
        "zero": value == 0,
        "whole": value.denominator == 1,
        "broken_count": counts and value.denominator > 1,
        "endless_decimal": places is None and not fractions_given,
        "long_decimal": places is not None and places > 2,
        "large_denominator": places is None and value.denominator > 60,
        "is_given": value in given,
        "unused": min((given - used).total(), 3),
        "uses_all": given.keys() <= used.keys(),
        "reused": min(
            sum(used[number] - given[number] for number in given if used[number] > given[number]), 3
        ),
        "constants": min(sum(used[number] for number in used if number not in given), 3),
        "numbers": min(used.total(), 8),
        "one_number": used.total() == 1,
    }


def _from_memory(candidate: Candidate, deliberation: Deliberation) -> Evidence:
    if not candidate.votes:
        return {}
    best = max(candidate.votes, key=lambda vote: vote.strength)
    analogue, likeness = best.analogue, best.analogue.likeness
    familiarity, novelty = _familiarity(analogue, deliberation), _novelty(analogue, deliberation)
    surprise = max(familiarity, 2 * _FLOOR) - max(candidate.path_log_probability(0), 2 * _FLOOR)
    return {
        "voted": 1.0,
        "votes": _total_strength(candidate.votes),
        "strength": best.strength,
        "likeness_words": likeness.words,
        "likeness_pairs": likeness.pairs,
        "likeness_asking": likeness.asking,
        "opposed": likeness.opposed * likeness.pairs,
        "turned": any(vote.turned for vote in candidate.votes),
        "fit": best.move.fit,
        "behind": best.move.behind,
        "in_order": best.move.in_order,
        "same_wording": analogue.same_wording and best.move.in_order,
        "novelty": novelty,
        "novelty_strength": novelty * best.strength,
        "novelty_fit": novelty * best.move.fit,
        "surprise": min(max(surprise, 0.0), 10.0) * best.strength,
    }


def _from_topic(candidate: Candidate, deliberation: Deliberation) -> Evidence:
    """A reworded problem shares its subject with the taught one, and little of its word order."""
    if not candidate.votes:
        return {}
    best = max(candidate.votes, key=lambda vote: vote.analogue.topic - vote.move.behind)
    analogue = best.analogue
    others = max((other.topic for other in deliberation.analogues if other is not analogue), default=0.0)
    lead, new_rule = max(0.0, analogue.topic - others), _new_rule(analogue, deliberation)
    return {
        "topic": analogue.topic,
        "topic_lead": lead,
        "new_rule": new_rule,
        "new_rule_topic": new_rule * min(analogue.topic, _CLEAR_TOPIC),
        "new_rule_lead": new_rule * min(lead, _CLEAR_LEAD),
        "new_rule_fit": new_rule * best.move.fit,
        "new_rule_behind": new_rule * best.move.behind,
        "new_rule_unlikely": new_rule * max(candidate.path_log_probability(0), _FLOOR) / _FLOOR,
    }


def _familiarity(analogue: Analogue, deliberation: Deliberation) -> float:
    return (
        deliberation.familiarity[deliberation.analogues.index(analogue)] if deliberation.familiarity else 0.0
    )


def _novelty(analogue: Analogue, deliberation: Deliberation) -> float:
    """A model that could not have solved the neighbour either has no ground to reject its expression here."""
    return min(-_familiarity(analogue, deliberation), -_FLOOR) / -_FLOOR


def _new_rule(analogue: Analogue, deliberation: Deliberation) -> float:
    """From 0 to 1: the neighbour holds a rule that the model lacks, with a place for each quantity."""
    return analogue.as_many_quantities * min(1.0, 2 * _novelty(analogue, deliberation))


def _total_strength(votes: Sequence[Vote]) -> float:
    """Each neighbour votes once, and a large K must not swamp the weights fitted at the default one."""
    by_neighbour = {
        vote.analogue.neighbour.id: vote.strength for vote in sorted(votes, key=lambda vote: vote.strength)
    }
    return sum(sorted(by_neighbour.values())[-4:])
