"""How much of a lesson carries over to a question."""

from collections.abc import Iterable, Sequence

from mwp_core.expression import Expression, numbers
from mwp_core.expression.tree import ONE
from mwp_core.lessons import Lesson
from mwp_core.text import Question
from mwp_core.units.measures import Measure, read_measures
from mwp_core.units.table import COUNT, Unit


def carried(lesson: Lesson, question: Question) -> tuple[Expression | None, bool]:
    """The expression to move, if any, and whether it is too doubtful to make an answer `solved`."""
    if lesson.question.key == question.key:
        return lesson.tree, False
    if not lesson.general:
        return None, True
    theirs, ours = read_measures(lesson.question), read_measures(question)
    other_units = (_units(theirs.given), _units([theirs.asked])) != (_units(ours.given), _units([ours.asked]))
    if other_units and lesson.unconverted:
        if _units(ours.given) == _units(theirs.given) and not (ours.asked.unit and theirs.asked.unit):
            return lesson.general, True  # Only what is asked could differ, and that was not read.
        # The check puts in the conversion that this question needs, if it can read its units.
        return lesson.unconverted, not ours.asked.unit or not _units(ours.given)
    if lesson.facts and _changes_unit(theirs.given, theirs.asked):
        # Its constant belongs to its units: 4 inches to the hand, 8 legs to the spider.
        if other_units and (
            _units(ours.given) - _units(theirs.given) or _units([ours.asked]) - _units([theirs.asked])
        ):
            return None, True
        if any(
            one.name.removesuffix("s") not in ours.text
            for one in (*theirs.given, theirs.asked)
            if one.unit != COUNT
        ):
            return lesson.general, True
    return lesson.general, bool(lesson.doubt) or _drops_a_factor(lesson, question)


def _units(measures: Iterable[Measure]) -> set[Unit]:
    return {unit for measure in measures for unit in (measure.unit, measure.per) if unit and unit != COUNT}


def _changes_unit(given: Sequence[Measure], asked: Measure) -> bool:
    """Whether the answer is in a word that no quantity has, as area is in the square of one."""
    stems = [one.name.removesuffix("s") for one in given if one.name]
    return bool(asked.name) and not any(stem in asked.name for stem in stems)


def _drops_a_factor(lesson: Lesson, question: Question) -> bool:
    """A 1 that its author had no need to multiply by, where this question has another number."""
    if lesson.question.wording != question.wording or ONE in numbers(lesson.tree):
        return False
    pairs = zip(lesson.question.quantities, question.quantities, strict=False)
    return any(theirs.value == 1 != ours.value for theirs, ours in pairs)
