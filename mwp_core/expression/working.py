"""The working of an expression, one operation a line."""

from fractions import Fraction

from mwp_core.expression.evaluation import evaluate
from mwp_core.expression.printing import number_text, to_text
from mwp_core.expression.tree import Expression, Number, Operation, apply, numbers
from mwp_core.expression.values import Inexact, decimal_places, value_text


def steps(tree: Expression, answer: str) -> list[str]:
    """Lines such as `15+1 = 16`, in the order in which they are worked; the last ends in `answer`."""
    in_fractions = any("/" in number_text(number) for number in numbers(tree))
    lines: list[tuple[str, str]] = []
    _work(tree, in_fractions, lines, is_last=True)
    last = lines.pop()[0] if lines else to_text(tree)
    earlier = [f"{worked} = {result}" for worked, result in dict.fromkeys(lines)]
    return [*earlier, last if last == answer else f"{last} = {answer}"]


def _work(tree: Expression, in_fractions: bool, lines: list[tuple[str, str]], is_last: bool = False) -> Number:
    """Adds the lines that work `tree` out, and gives its value as later lines write it."""
    if isinstance(tree, Number):
        return tree
    operands = [_work(operand, in_fractions, lines) for operand in tree.operands]
    worked = _line(apply(tree.operator, *operands))
    result = _shown(evaluate(tree), in_fractions)
    if is_last or worked != number_text(result):
        lines.append((worked, number_text(result)))
    return result


def _shown(value: Fraction, in_fractions: bool) -> Number:
    if isinstance(value, Inexact) or not (in_fractions or decimal_places(value) is None):
        return Number(value)
    return Number(value, value_text(value))


def _line(operation: Operation) -> str:
    text, first = to_text(operation), to_text(operation.operands[0])
    # 2/3/4 is right but hard to read.
    if operation.operator == "/" and "/" in first and "(" not in first:
        return f"({first}){text.removeprefix(first)}"
    return text
