import math
import random
from fractions import Fraction

import pytest

from mwp_core.expression import parse
from mwp_core.text import read_question
from solver_service.case import Case
from solver_service.decode.beam import Hypothesis
from solver_service.rank.candidates import candidates_of
from solver_service.rank.judge import rank
from tests.support.tiny import tiny_model
from trainer.confidence.calibration import Trial, calibrate

QUESTION = read_question("甲有8米，乙有3米，是多少米？")


def case_with(chances):
    hypotheses = [
        Hypothesis((place,), math.log(p), (math.log(p),)) for place, p in enumerate(chances.values())
    ]
    return Case(
        QUESTION,
        None,
        None,
        candidates=candidates_of(zip(map(parse, chances), hypotheses, strict=True), QUESTION),
    )


def best(case, settings):
    rank(case, settings)
    return case.candidates[0]


def test_an_overconfident_model_is_told_its_real_odds_and_its_habit_is_corrected():
    rng = random.Random(0)
    sure, shaky = case_with({"8+3": 0.99, "8*3": 0.01}), case_with({"8+3": 0.8, "8*3": 0.2})
    misled = case_with({"8/3": 0.7, "8+3": 0.3})
    trials = [
        Trial(one, Fraction(11 if rng.random() < odds else 1000), "bank")
        for one, odds in ((sure, 0.98), (shaky, 0.5), (misled, 0.75))
        for _ in range(300)
    ]
    before = tiny_model().settings
    after = calibrate(before, trials, firmness=0.1)
    assert (best(misled, before).value, best(misled, after).value) == (Fraction(8, 3), 11)
    confidences = [best(one, after).confidence for one in (sure, shaky, misled)]
    assert confidences == pytest.approx([0.98, 0.5, 0.75], abs=0.06)
    assert confidences[2] < after.least_solved("zh") <= confidences[0]
    assert after.least_solved("en") == before.min_confidence


def test_no_trials_change_nothing():
    settings = tiny_model().settings
    assert calibrate(settings, [], firmness=1.0) == settings


@pytest.mark.parametrize(
    ("text", "expression", "key", "right"),
    [
        ("9 of 36 seats are free. What percent are free?", "9/36", "25", True),
        ("9 of 36 seats are free. What fraction are free?", "9/36", "25", False),
        ("10米长的绳子平均分成3段，每段多少米？（得数保留一位小数）", "10/3", "3.3", True),
        ("10米长的绳子平均分成3段，每段多少米？", "10/3", "3.3", False),
    ],
)
def test_a_trial_is_scored_as_evaluate_scores_a_row(text, expression, key, right):
    question = read_question(text)
    [candidate] = candidates_of([(parse(expression), Hypothesis((), 0.0, (0.0,)))], question)
    assert Trial(Case(question, None, None), Fraction(key), "bank").is_right(candidate) == right
