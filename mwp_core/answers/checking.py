"""Checks an expression against a given answer."""

from fractions import Fraction

from mwp_core.answers.forms import format_answer
from mwp_core.answers.reading import read_answer
from mwp_core.errors import InputError
from mwp_core.expression import Expression, evaluate, parse_solution, to_text
from mwp_core.problem import Problem


def is_correct(question_text: str, tree: Expression, gold: str) -> bool:
    return abs(evaluate(tree) - read_answer(gold)) <= Fraction(1, 10_000)


def solved_problem(
    text: str, equation: str, answer: str = "", id: str = "", columns: dict[str, str] | None = None
) -> Problem:
    tree = parse_solution(equation)
    if answer and not is_correct(text, tree, answer):
        raise InputError(f"the equation gives {format_answer(text, tree)}, not {answer}")
    return Problem(text, to_text(tree), answer or format_answer(text, tree), id, dict(columns or {}))
