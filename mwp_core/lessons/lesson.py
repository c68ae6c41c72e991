"""A solved problem, read."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from mwp_core.expression import Expression, Number, Operation, evaluate, parse
from mwp_core.lessons.head_steps import OF_ANY_FORMULA, Understanding, gives, understand, values_in
from mwp_core.problem import Problem
from mwp_core.text import Question, read_question
from mwp_core.text.binding import bind
from mwp_core.units.inference import Inferred, UnitCheck

_MOST_CONSTANTS = 4


@dataclass(frozen=True)
class Lesson:
    problem: Problem
    question: Question
    tree: Expression
    """As its author wrote it, bound to its quantities."""
    unbound: Expression

    @classmethod
    def of(cls, problem: Problem) -> "Lesson":
        question, written = read_question(problem.text), parse(problem.expression)
        return cls(problem, question, bind(written, question.quantities), written)

    @cached_property
    def value(self) -> Fraction:
        return evaluate(self.tree)

    @property
    def general(self) -> Expression | None:
        """With each step done in the head written out. None if it has none of the problem's numbers."""
        return self._understanding.general

    @property
    def doubt(self) -> str:
        """For its author: why it can make no other problem `solved`. Any `general` form is then a guess."""
        return self._understanding.doubt

    @cached_property
    def constants(self) -> set[Fraction]:
        return values_in(self.general or self.tree) - {one.value for one in self.question.quantities}

    @property
    def facts(self) -> set[Fraction]:
        """The constants that it brings itself, such as the 4 inches of a hand."""
        return self.constants - OF_ANY_FORMULA

    @cached_property
    def unconverted(self) -> Expression | None:
        """The general form less its conversion of units, if the units alone give that back."""
        if not self.general or not self.constants or not (check := UnitCheck(self.question)).decides:
            return None
        constants = sorted(self.constants)[-_MOST_CONSTANTS:]
        for size in range(1, len(constants) + 1):
            for dropped in itertools.combinations(constants, size):
                bare = _without_factors(self.general, dropped)
                found = check.infer(bare) if bare and values_in(bare).isdisjoint(dropped) else None
                if isinstance(found, Inferred) and found.conversions and gives(found.tree, self.value):
                    return bare
        return None

    @cached_property
    def _understanding(self) -> Understanding:
        return understand(self.unbound, self.tree, self.question)


def _without_factors(tree: Expression, values: Collection[Fraction]) -> Expression | None:
    if isinstance(tree, Number):
        return None if tree.value in values else tree
    left, *others = operands = [_without_factors(operand, values) for operand in tree.operands]
    if None not in operands:
        return Operation(tree.operator, tuple(operand for operand in operands if operand))
    if tree.operator == "*" or (tree.operator == "/" and (left or not others[0])):
        return left or others[0]
    return tree
