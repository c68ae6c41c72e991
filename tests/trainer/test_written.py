from itertools import islice
from pathlib import Path

import pytest

from mwp_core.errors import InputError
from mwp_core.expression import numbers
from mwp_core.files import FileOptions, read_rows
from mwp_core.lessons import Lesson
from mwp_core.text.binding import bind
from mwp_core.text.screening import screen

FILES = sorted((Path(__file__).parents[2] / "trainer" / "synthetic" / "written").glob("*.tsv"))
# Anything else that a question lacks is a step done in the writer's head, which no model can learn.
EVERYDAY = (
    "1 2 3 4 5 6 7 8 9 10 12 14 15 16 20 24 25 30 31 36 50 52 60 90 100 180 360 365 1000 3600 10000 100000"
)
CONSTANTS = {*EVERYDAY.split(), "157/50", "1/2", "1/4", "1/10", "1/20", "1/100"}


def fault(row, wordings):
    try:
        lesson = Lesson.of(row.problem())
    except InputError as error:
        return str(error)
    question = lesson.question
    given = {str(quantity.value) for quantity in question.quantities}
    used = {str(number.value) for number in numbers(bind(lesson.tree, question.quantities))}
    if objection := screen(question):
        return objection.reason
    if strays := used - given - CONSTANTS:
        return f"{sorted(strays)} not among the quantities read, {sorted(given)}"
    if question.wording in wordings:
        return "an earlier row has this wording"
    wordings.add(question.wording)
    return None if row.answer else "no answer to check the expression by"


@pytest.mark.parametrize("stride", [10, pytest.param(1, marks=pytest.mark.slow)], ids=["sample", "all"])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_written_problems_are_sound(path, stride):
    wordings, rows = set(), islice(read_rows(path, FileOptions()), 0, None, stride)
    faults = [f"{row.place}: {why}" for row in rows if (why := fault(row, wordings))]
    assert wordings
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
