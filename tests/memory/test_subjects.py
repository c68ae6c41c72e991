"""A taught problem is recalled by its rare words, past others that are worded more like the question."""

import pytest

from mwp_core.problem import Problem
from realmwp.memories import open_memory

TAUGHT = Problem("A yacht makes 12 knots for 3 hours. How many kilometers does the yacht sail?", "12*3*1.852")
REWORDED = "Tom has 5 hours to spare and takes out a yacht that does 9 knots. How far does he get?"


@pytest.fixture
def starter(tmp_path):
    with open_memory(None, taught=str(tmp_path / "taught.sqlite")) as memory:
        yield memory


def recalled(memory, text, k=4, **options):
    return memory.retrieve_many([text], k, **options).neighbours[0]


def test_it_takes_only_the_last_place_and_gives_it_back_when_forgotten(starter):
    before = recalled(starter, REWORDED)
    id = starter.remember(TAUGHT).id
    *same, last = recalled(starter, REWORDED)
    assert (same, last.id) == (before[:3], id)
    assert last.score < before[3].score
    assert recalled(starter, REWORDED, 1) == before[:1]
    starter.forget(id)
    assert recalled(starter, REWORDED) == before


def test_it_is_not_recalled_for_another_subject(starter):
    id = starter.remember(TAUGHT).id
    assert id not in [z.id for z in recalled(starter, "Tom has 5 pens and buys 9. How many does he have?")]


def test_it_neither_displaces_the_same_wording_nor_recalls_itself(starter):
    starter.remember(TAUGHT)
    twins = starter.remember_many([Problem(REWORDED.replace("5", n), f"{n}*9*1.852") for n in "2346"])
    assert {z.id for z in recalled(starter, REWORDED)} == {twin.id for twin in twins}
    assert TAUGHT.text not in [z.text for z in recalled(starter, TAUGHT.text, exclude_self=True)]
