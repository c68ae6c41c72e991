"""The value of a written answer."""

from fractions import Fraction

from mwp_core.expression import evaluate, parse


def read_answer(text: str) -> Fraction:
    return evaluate(parse(text.rpartition("####")[2]))
