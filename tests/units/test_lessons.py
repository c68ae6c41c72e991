import pytest

from mwp_core.expression import to_text
from mwp_core.lessons import Lesson
from mwp_core.problem import Problem
from mwp_core.text import read_question
from solver_service.transfer.carrying import carried


@pytest.mark.parametrize(
    ("text", "written", "general"),
    [
        ("圆的直径是14厘米，面积是多少？", "3.14*7*7", "3.14*(14/2)*(14/2)"),
        ("A $90 coat is 30% off. What does it cost?", "90*0.7", "90*(1-30%)"),
        ("一本书有240页，看了1/4，还剩多少页？", "240*3/4", "240*(1-1/4)"),
        ("A $90 coat goes up 30%. What does it cost?", "90*1.3", "90*(1+30%)"),
        ("A square has an area of 121. What is its perimeter?", "11*4", "121^(1/2)*4"),
        ("Al has 17 stamps and Bo has 6 more. How many have both?", "17+23", "17+(17+6)"),
        ("9个队每两队赛一场，共赛几场？", "9*8/2", "9*(9-1)/2"),
        ("一根绳长3米，剪去45厘米，还剩多少厘米？", "300-45", "3*100-45"),
        ("A horse is 14 hands tall. How many inches is that?", "14*4", "14*4"),
        ("彩带长2米40厘米，剪去90厘米，还剩多少厘米？", "2*100+40-90", "240-90"),
    ],
)
def test_a_step_done_in_the_head_is_written_out(text, written, general):
    lesson = Lesson.of(Problem(text, written))
    assert (to_text(lesson.general), lesson.doubt) == (general, "")


@pytest.mark.parametrize(
    ("text", "written", "told"),
    [
        ("A horse is 8 hands tall. How many inches is that?", "8*4", "4 could be 8/2 or a number of its own"),
        ("有48个，先用去12个，再用去剩下的1/3，还剩几个？", "48-31+7", "is not used"),
        ("圆柱直径10厘米，高5厘米，体积是多少？", "3.14*5*5*5", "5 could be 10/2"),
        ("3 posts stand 5 m apart in a row. How long is the row?", "2*5", "2 could be 3-1"),
        ("The sum of 13 and 29 is squared and halved. What is the result?", "882", "none of the problem's"),
        ("A zorp has 17 legs and 29 eyes. What is its power?", "58", "there is no working"),
    ],
)
def test_what_is_not_understood_is_told(text, written, told):
    assert told in Lesson.of(Problem(text, written)).doubt


def test_a_conversion_is_known_for_one():
    assert to_text(Lesson.of(Problem("一块地有9亩，合多少平方米？", "9*2000/3")).unconverted) == "9"
    assert Lesson.of(Problem("边长9米的正方形，周长是多少米？", "9*4")).unconverted is None


def test_a_conversion_stays_when_the_same_units_are_given_and_the_asked_one_is_not_read():
    taught = "A pump moves 600 ml in 5 hours, at 20 strokes to the ml. How many strokes per minute?"
    asked = "At 15 strokes to the ml, 900 ml must go in 6 hours. What rate is that, in strokes a minute?"
    tree, doubtful = carried(Lesson.of(Problem(taught, "600*20/(5*60)")), read_question(asked))
    assert (to_text(tree), doubtful) == ("600*20/(5*60)", True)
