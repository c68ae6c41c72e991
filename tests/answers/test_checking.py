import json
from fractions import Fraction
from pathlib import Path

import pytest

from mwp_core.answers import is_correct, read_answer, solved_problem
from mwp_core.errors import InputError, LimitError
from mwp_core.expression import parse
from mwp_core.problem import Problem

ANSWERS = {
    "((4)/(7))": "4/7", "75%": "3/4", "７５％": "3/4", "1(1/2)": "3/2", "1 1/2": "3/2", "1又1/2": "3/2",
    "1½ cups": "3/2", "120瓶": "120", "120（瓶）": "120", "$1,250": "1250", "-$5": "-5", "x=5": "5",
    "3:4": "3/4", "答：还剩90千克。": "90", "答：一共有90个。": "90", "答：第2天看了30页": "30",
    "6*12=<<6*12=72>>72\n#### 72": "72", "90/(1-25%)": "120", "24×5=120（瓶）": "120", "15 cm²": "15",
    "15m2": "15", "60 km/h": "60", "≈3.33": "3.33", "The answer is 12.": "12", "1e-05": "1/100000",
    "3.5万元": "35000", "35 percent": "7/20", "八折": "4/5", "85折": "17/20", "三分之二": "2/3", "十五": "15",
    "twelve": "12", "零下5度": "-5", "2个半小时": "5/2", r"\frac{3}{4}": "3/4", "2π": "6.28",
    "90-15": "75",
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), ANSWERS.items())
def test_reads_an_answer(text, value):
    assert read_answer(text) == Fraction(value)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "不知道",
        "3或4",
        "3 or 4",
        "3, 4",
        "2小时30分",
        "3……2",
        "1/0",
        "2024-03-04",
        "3/4/2024",
        "1,5",
        ">5",
        "B",
    ],
)
def test_an_ambiguous_answer_is_refused(text):
    with pytest.raises(InputError):
        read_answer(text)


@pytest.mark.parametrize(
    ("text", "expression", "gold", "correct"),
    [
        ("What is 10 over 3?", "10/3", "3.3333", True),
        ("What is 10 over 3?", "10/3", "3.33", False),
        ("What is 10 over 3, to 2 decimal places?", "10/3", "3.33", True),
        ("What is 10 over 3, to 2 decimal places?", "10/3", "10/3", True),
        ("What is 10 over 3, to 2 decimal places?", "10/3", "3.34", False),
        ("两年共多少万元？", "1.5+2", "3.5万元", True),
        ("What is 1 over 0?", "1/0", "1", False),
    ],
)
def test_is_correct(text, expression, gold, correct):
    assert is_correct(text, parse(expression), gold) is correct


def test_keeps_what_was_given():
    text = "每箱24瓶，5箱有多少瓶？"
    problem = solved_problem(text, "24×5=120（瓶）", "120瓶", "a1", {"grade": "3"})
    assert problem == Problem(text, "24*5", "120瓶", "a1", {"grade": "3"})


@pytest.mark.parametrize(
    ("text", "equation", "answer", "kept"),
    [
        ("What percent of 40 is 14?", "14/40", "", ("14/40", "35%")),
        ("What percent of 40 is 14?", "14/40", "35", ("14/40", "35%")),
        ("What percent of 40 is 14?", "14/40*100", "35%", ("14/40*100", "35%")),
        ("17人，每船5人，要几条船？", "17÷5=3……2", "4", ("ceil(17/5)", "4")),
        ("17个，每人5个，剩几个？", "17÷5=3……2", "2", ("mod(17,5)", "2")),
        ("17个，每人5个，可分几人，剩几个？", "17÷5", "3……2", ("floor(17/5)", "3……2")),
        ("10米分3段，每段几米？", "10÷3≈3.33", "3.33", ("10/3", "10/3")),
        ("10米分3段，每段几米？（保留整数）", "10÷3≈3", "3", ("10/3", "3")),
        ("12个分3份，每份再加4个，每份几个？", "12÷3=4，4+4=8", "8", ("12/3+4", "8")),
    ],
)
def test_a_solved_problem_survives_export(text, equation, answer, kept):
    problem = solved_problem(text, equation, answer)
    assert (problem.expression, problem.answer) == kept
    assert solved_problem(text, problem.expression, problem.answer) == problem


@pytest.mark.parametrize(
    ("text", "equation", "answer", "message"),
    [
        ("What is 2 and 3?", "2+3", "6", "gives 5, not the answer 6"),
        ("What is 2 and 3?", "2/0", "", "divides by zero"),
        ("What is 2 and 3?", " ", "5", "no equation"),
        ("What is 2 and 3?", "2+3", "5 or 6", "cannot read one value"),
        ("What is 17 over 5?", "17/5", "3 R 1", "not a division that gives"),
        (" ", "2+3", "5", "empty"),
    ],
)
def test_says_why_a_problem_is_unusable(text, equation, answer, message):
    with pytest.raises(InputError, match=message):
        solved_problem(text, equation, answer)


def test_a_long_text_is_past_the_limit():
    with pytest.raises(LimitError):
        solved_problem("word " * 500, "2+3")


def test_ape210k_valid_has_one_unusable_row():
    path = Path(__file__).parents[3] / "shared/datasets/ape210k/valid.ape.json"
    if not path.exists():
        pytest.skip("needs Ape210K in ../shared/datasets")
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    assert sum(is_correct(row["original_text"], parse(row["equation"]), row["ans"]) for row in rows) == 4999
