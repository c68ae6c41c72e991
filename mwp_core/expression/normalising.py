"""One form for expressions that differ only in the order and grouping of their terms and factors."""

from collections.abc import Sequence
from fractions import Fraction

from mwp_core.errors import ExpressionError
from mwp_core.expression.evaluation import evaluate
from mwp_core.expression.tree import ONE, Expression, Number, Operation, apply, numbers, walk

_CHAINS = {"+": ("+", "-"), "-": ("+", "-"), "*": ("*", "/"), "/": ("*", "/")}
_Key = tuple[list[int], list[Fraction], list[str]]


def normalise(tree: Expression, order: Sequence[Fraction]) -> Expression:
    """The same value, with terms and factors in the order in which `order` first has their numbers."""
    ranks: dict[Fraction, int] = {}
    for value in order:
        ranks.setdefault(value, len(ranks))
    return _normalise(tree, ranks)


def _normalise(tree: Expression, ranks: dict[Fraction, int]) -> Expression:
    if isinstance(tree, Number):
        return tree
    operands = [_normalise(operand, ranks) for operand in tree.operands]
    if tree.operator in ("gcd", "lcm"):
        operands.sort(key=lambda operand: _key(operand, ranks))
    tree = apply(tree.operator, *operands)
    if tree.operator not in _CHAINS:
        return tree

    forward, inverse = _CHAINS[tree.operator]
    kept, inverted = _flatten(tree, forward, inverse)
    for members in (kept, inverted):
        if len(members) > 1:
            members.sort(key=lambda member: (not (forward == "+" and member == ONE), _key(member, ranks)))
    if forward == "+":
        _cancel(kept, inverted)
    result = kept[0]
    for member in kept[1:]:
        result = apply(forward, result, member)
    for member in inverted:
        result = apply(inverse, result, member)
    return result


def _flatten(tree: Expression, forward: str, inverse: str) -> tuple[list[Expression], list[Expression]]:
    """The added and subtracted terms of a sum, or the multiplied and divided factors of a product."""
    if not isinstance(tree, Operation) or tree.operator not in (forward, inverse):
        return [tree], []
    (kept, inverted), (right_kept, right_inverted) = (
        _flatten(operand, forward, inverse) for operand in tree.operands
    )
    if tree.operator == forward:
        return kept + right_kept, inverted + right_inverted
    # 1/(2/0) has no value, and must not gain one as 1*0/2.
    if inverse == "/" and right_inverted and not _has_value(tree.operands[1]):
        return kept, [*inverted, tree.operands[1]]
    return kept + right_inverted, inverted + right_kept


def _cancel(added: list[Expression], subtracted: list[Expression]) -> None:
    """Removes +b-b while a term is left to subtract from, unless b is what leaves the sum with no value."""
    for term in list(subtracted):
        if len(added) > 1 and term in added and _has_value(term):
            added.remove(term)
            subtracted.remove(term)


def _has_value(tree: Expression) -> bool:
    try:
        evaluate(tree)
    except ExpressionError:
        return False
    return True


def _key(tree: Expression, ranks: dict[Fraction, int]) -> _Key:
    """Orders by the question's numbers; the rest of the key only makes the order total."""
    if isinstance(tree, Number):
        return [ranks.get(tree.value, len(ranks))], [tree.value], [""]
    values = [number.value for number in numbers(tree)]
    places = sorted(place for place in map(ranks.get, values) if place is not None)
    shape = [node.operator if isinstance(node, Operation) else "" for node in walk(tree)]
    return places or [len(ranks)], values, shape
