"""Solves an equation in one unknown."""

from mwp_core.errors import ExpressionError
from mwp_core.expression.tree import UNKNOWN, Expression, walk


def solve(left: Expression, right: Expression) -> Expression:
    for side, other in ((left, right), (right, left)):
        if side == UNKNOWN and UNKNOWN not in walk(other):
            return other
    raise ExpressionError("the unknown must stand alone on one side of the equation")
