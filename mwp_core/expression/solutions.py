"""A worked solution to one tree."""

from mwp_core.expression.parsing import parse
from mwp_core.expression.tree import Expression


def parse_solution(text: str) -> Expression:
    return parse(text)
