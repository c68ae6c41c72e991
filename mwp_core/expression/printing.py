"""A tree as text, with the fewest brackets that still read back as the same tree."""

import re
from fractions import Fraction

from mwp_core.expression.tree import Expression, Number
from mwp_core.expression.values import decimal_places, decimal_text

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LEVELS = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_FRACTION = re.compile(r"(-?[0-9]+)/([1-9][0-9]*)")
_MIXED = re.compile(r"(-?)([0-9]+)[( 又]([0-9]+)/([1-9][0-9]*)\)?")


def to_text(tree: Expression) -> str:
    return _print(tree)[0]


def number_text(number: Number) -> str:
    """The number in the form of its spelling, where that form is exact and the parser reads it."""
    value, spelling = number.value, number.spelling
    if spelling.endswith(("%", "％")) and decimal_places(value) is not None:
        return f"{decimal_text(value * 100)}%"
    if (fraction := _FRACTION.fullmatch(spelling)) and Fraction(*map(int, fraction.groups())) == value:
        return spelling
    if mixed := _MIXED.fullmatch(spelling):
        sign, whole, top, bottom = mixed.groups()
        if (int(whole) + Fraction(int(top), int(bottom))) * (-1 if sign else 1) == value:
            return f"{sign}{whole}({top}/{bottom})"
    return decimal_text(value)


def _print(tree: Expression) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    if isinstance(tree, Number):
        text = number_text(tree)
        if _FRACTION.fullmatch(text):
            return text, _PRODUCT
        return text, _POWER if text.startswith("-") else _ATOM
    if tree.operator not in _LEVELS:
        return f"{tree.operator}({','.join(map(to_text, tree.operands))})", _ATOM
    level = _LEVELS[tree.operator]
    (left, left_level), (right, right_level) = map(_print, tree.operands)
    groups_rightwards = tree.operator == "^"
    if left_level < level + groups_rightwards:
        left = f"({left})"
    # Schools write 3*(-4), never 3*-4.
    if right_level < level + (not groups_rightwards) or right.startswith("-"):
        right = f"({right})"
    return f"{left}{tree.operator}{right}", level
