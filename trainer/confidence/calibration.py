"""Fit the weights that rank candidates and give the confidence, on the path that serves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from mwp_core.answers.checking import gives_answer
from mwp_core.expression.values import agrees, value_text
from solver_service.case import Case
from solver_service.model.folder import ModelSettings
from solver_service.rank.candidates import Candidate
from solver_service.rank.evidence import Evidence, candidate_evidence
from solver_service.rank.judge import rank

# As a mean over the validation files, so that a large or an easy one does not speak for the rest.
TARGET_PRECISION = 0.95
_FEWEST_FOR_THRESHOLD, _FEWEST_A_SOURCE = 100, 20
_THRESHOLDS = tuple(step / 100 for step in range(70, 98))
_NEWTON_STEPS = 50


@dataclass(frozen=True)
class Trial:
    """What the solver made of a problem that it was not trained on."""

    case: Case
    value: Fraction
    source: str
    """Its validation file; empty if it was made up, or asked with no memory."""

    def is_right(self, candidate: Candidate) -> bool:
        """As `evaluate` scores it, or a rounded key would teach the confidence to doubt right answers."""
        return agrees(candidate.value, self.value) or gives_answer(
            self.case.question.text, candidate.tree, value_text(self.value)
        )


def calibrate(settings: ModelSettings, trials: Sequence[Trial], firmness: float) -> ModelSettings:
    """`firmness` is how hard the weights are held to those in `settings`."""
    trials = [trial for trial in trials if trial.case.candidates]
    choices = [
        (candidate_evidence(trial.case), rights.index(True))
        for trial in trials
        if any(rights := [trial.is_right(candidate) for candidate in trial.case.candidates])
    ]
    settings = replace(settings, ranking=_fit_choices(choices, settings.ranking, firmness))

    grounds = [rank(trial.case, settings) for trial in trials]
    # Logistic regression is a choice between the evidence, if right, and no evidence at all.
    choices = [
        ([evidence, {}], int(not trial.is_right(trial.case.candidates[0])))
        for trial, evidence in zip(trials, grounds, strict=True)
        if not trial.case.candidates[0].objection
    ]
    settings = replace(settings, calibration=_fit_choices(choices, settings.calibration, firmness))

    thresholds = dict(settings.min_confidence_by_language)
    for language in ("zh", "en"):
        own = [trial for trial in trials if trial.source and trial.case.question.language == language]
        if threshold := _threshold(own, settings, settings.least_solved(language)):
            thresholds[language] = threshold
    return replace(settings, min_confidence_by_language=thresholds)


def _threshold(trials: Sequence[Trial], settings: ModelSettings, present: float) -> float | None:
    """The lowest confidence above which enough answers are right; None when there are too few to tell."""
    outcomes = []
    for trial in trials:
        rank(trial.case, settings)
        if not (best := trial.case.candidates[0]).objection:
            outcomes.append((trial.source, round(best.confidence, 2), trial.is_right(best)))
    for threshold in _THRESHOLDS:
        rights = defaultdict(list)
        for source, confidence, right in outcomes:
            if confidence >= threshold:
                rights[source].append(right)
        told = [own for own in rights.values() if len(own) >= _FEWEST_A_SOURCE]
        if sum(map(len, told)) < _FEWEST_FOR_THRESHOLD:
            # Having failed every lower one, it must not fall back to one of those.
            return threshold if threshold > present else None
        if fmean(map(fmean, told)) >= TARGET_PRECISION:
            return threshold
    return _THRESHOLDS[-1]


def _fit_choices(
    choices: Sequence[tuple[Sequence[Evidence], int]], prior: dict[str, float], firmness: float
) -> dict[str, float]:
    """Softmax regression by Newton's method: the weights under which the given choices are likeliest."""
    if not choices:
        return prior
    names = sorted({*prior, *(name for options, _ in choices for option in options for name in option)})
    rows = np.array(
        [[one.get(name, 0.0) for name in names] for options, _ in choices for one in options], float
    )
    counts = [len(options) for options, _ in choices]
    starts = np.cumsum([0, *counts[:-1]])
    chosen = starts + [place for _, place in choices]
    centre = np.array([prior.get(name, 0.0) for name in names])

    def log_shares(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        scores: NDArray[np.float64] = rows @ weights
        return np.asarray(scores - np.repeat(np.logaddexp.reduceat(scores, starts), counts))

    def loss(weights: NDArray[np.float64]) -> float:
        return float(firmness / 2 * ((weights - centre) ** 2).sum() - log_shares(weights)[chosen].sum())

    weights = centre
    for _ in range(_NEWTON_STEPS):
        weighted = rows * np.exp(log_shares(weights))[:, None]
        means = np.add.reduceat(weighted, starts)
        gradient = means.sum(axis=0) - rows[chosen].sum(axis=0) + firmness * (weights - centre)
        step = np.linalg.solve(weighted.T @ rows - means.T @ means + firmness * np.eye(len(names)), gradient)
        while loss(weights - step) > loss(weights):
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-5:
            break
    return {name: round(float(weight), 4) for name, weight in zip(names, weights, strict=True)}
