"""Printing, normalising and steps."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mwp_core.errors import ExpressionError
from mwp_core.expression import Number, Operation, evaluate, normalise, parse, steps, to_text

quickly = settings(derandomize=True, max_examples=120, deadline=None, database=None)
ORDER = [Fraction(value) for value in (7, 3, "1/4", 2)]
WRITTEN = [parse(text) for text in ("0", "1", "2", "3", "7", "0.5", "25%", "1(2/3)", "-4", "-1.5", "100")]
BUILT = [Number(Fraction(2, 3), "2/3"), Number(Fraction(-1, 3)), Number(Fraction(1, 3), "33.3%")]


def trees(leaves, operators=("+", "-", "*", "/", "+", "-", "*", "/", "^", "mod", "gcd")):
    def grow(smaller):
        return st.builds(Operation, st.sampled_from(operators), st.tuples(smaller, smaller)) | st.builds(
            Operation, st.just("floor"), st.tuples(smaller)
        )

    return st.recursive(st.sampled_from(leaves), grow, max_leaves=10)


def value_or_none(tree):
    try:
        return evaluate(tree)
    except ExpressionError:
        return None


@quickly
@given(trees(WRITTEN))
def test_print_then_parse_is_the_identity(tree):
    assert parse(to_text(tree)) == tree


@quickly
@given(trees(WRITTEN + BUILT))
def test_any_number_prints_so_that_its_value_is_kept(tree):
    assert value_or_none(parse(to_text(tree))) == value_or_none(tree)


@quickly
@given(trees(WRITTEN + BUILT, operators=("+", "-", "*", "/", "lcm")))
def test_normalising_keeps_the_value_and_is_idempotent(tree):
    normal = normalise(tree, ORDER)
    assert value_or_none(normal) == value_or_none(tree)
    assert normalise(normal, ORDER) == normal


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (Number(Fraction(2, 3), "2/3"), "90*(2/3)"),
        (Number(Fraction(1, 2), "2/4"), "90*(2/4)"),
        (Number(Fraction(-4)), "90*(-4)"),
        (Number(Fraction(15), "十五"), "90*15"),
        (Number(Fraction(1, 2), "1/3"), "90*0.5"),
    ],
)
def test_prints_a_built_number(number, text):
    assert to_text(Operation("*", (Number(Fraction(90)), number))) == text


@pytest.mark.parametrize(
    ("spellings", "normal"),
    [
        (["2+3+7", "7+(2+3)", "(3+7)+2"], "7+3+2"),
        (["7-(3-2)", "2-3+7", "7+2-3"], "7+2-3"),
        (["7-(2+3)", "7-2-3"], "7-3-2"),
        (["7/(3/2)", "2/3*7"], "7*2/3"),
        (["(25%+1)*7"], "7*(1+25%)"),
        (["3.14*2*7"], "7*2*3.14"),
        (["7+3-3", "3+7-3"], "7"),
        (["3-3"], "3-3"),
        (["3+3"], "3+3"),
        (["1*7"], "7*1"),
        (["gcd(2,7)"], "gcd(7,2)"),
        (["7+3/0-3/0"], "7+3/0-3/0"),
        (["7/(3/0)"], "7/(3/0)"),
    ],
)
def test_spellings_meet_in_one_form(spellings, normal):
    assert {to_text(normalise(parse(text), ORDER)) for text in spellings} == {normal}


@pytest.mark.parametrize(
    ("expression", "answer", "lines"),
    [
        ("15/(15+1)", "93.75%", ["15+1 = 16", "15/16 = 93.75%"]),
        ("120*(1-25%)", "90", ["1-25% = 0.75", "120*0.75 = 90"]),
        ("120*(1-1/4)", "90", ["1-1/4 = 3/4", "120*(3/4) = 90"]),
        ("(2/3)/(4/5)", "5/6", ["(2/3)/(4/5) = 5/6"]),
        ("10/4*3", "7.5", ["10/4 = 2.5", "2.5*3 = 7.5"]),
        ("(4+6)/3*6", "20", ["4+6 = 10", "10/3*6 = 20"]),
        ("(1+2)*(1+2)", "9", ["1+2 = 3", "3*3 = 9"]),
        ("10/3", "10/3", ["10÷3 = 10/3"]),
        ("10/3", "3.33", ["10/3 ≈ 3.33"]),
        ("5/4", "1.3", ["5/4 = 1.25 ≈ 1.3"]),
        ("ceil(130/40)", "4", ["130/40 = 3.25", "ceil(3.25) = 4"]),
        ("7", "7", ["7"]),
    ],
)
def test_steps(expression, answer, lines):
    assert steps(parse(expression), answer) == lines


@quickly
@given(trees(WRITTEN + BUILT, operators=("+", "-", "*", "/")))
def test_every_step_is_true(tree):
    if (value := value_or_none(tree)) is not None:
        for line in steps(tree, str(value)):
            assert len({evaluate(parse(side)) for side in line.split(" = ")}) == 1
