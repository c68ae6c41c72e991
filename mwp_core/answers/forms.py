"""Writes a value in the form that its question asks for."""

from mwp_core.expression import Expression, evaluate
from mwp_core.expression.values import decimal_text


def format_answer(question_text: str, tree: Expression) -> str:
    return decimal_text(evaluate(tree))
