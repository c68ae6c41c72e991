import json
from pathlib import Path

import pytest

from mwp_core.answers import asks_for_count, format_answer
from mwp_core.expression import parse

LINES = (Path(__file__).parents[1] / "cases" / "answers.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [(case["text"], case["expression"], case["answer"]) for case in map(json.loads, LINES)]

FORMS = [
    ("種了25棵樹，成活24棵，成活率是多少？", "24/25", "96%"),
    ("全班45人都到了，求出勤率。", "45/45", "100%"),
    ("及格率是90%，全班50人，及格的有多少人？", "50*90%", "45"),
    ("年利率是2.5%，存300元一年，利息是多少？", "300*2.5%", "7.5"),
    ("8個球中有2個紅球，紅球佔幾分之幾？", "2/8", "1/4"),
    ("8个球中有2个红球，摸到红球的概率是多少？", "2/8", "1/4"),
    ("合唱队有32人，其中男生12人，男生占全队的多少？", "12/32", "3/8"),
    ("去年40吨，今年50吨，今年比去年增产多少？", "(50-40)/40", "25%"),
    ("大衣原价250元，现价200元，打了几折？", "200/250", "80%"),
    ("A shop sold 70% of its stock. How much is left?", "1-70%", "30%"),
    ("红花是黄花的4/5，黄花是红花的多少？", "1/(4/5)", "5/4"),
    ("一瓶油重3/4千克，6瓶重多少千克？", "3/4*6", "9/2"),
    ("一本书18元，降价1/4，现价多少元？", "18*(1-1/4)", "13.5"),
    ("7除以4是多少？用带分数表示。", "7/4", "1 3/4"),
    ("What is 1/4 plus 1/8? Give it as a decimal.", "1/4+1/8", "0.375"),
    ("Write 0.35 as a fraction.", "0.35", "7/20"),
    ("What is 20 percent of 12?", "20%*12", "2.4"),
    ("What is twenty percent of 12?", "20%*12", "2.4"),
    ("A price goes from 40 to 50. What is the percent increase?", "(50-40)/40", "25%"),
    ("What percent of 40 is 14?", "14/40*100", "35%"),
    ("What percent of 80 is 100?", "100/80", "125%"),
    ("What percent of 4 is 50?", "50/4", "1250%"),
    ("65% of a class walk. What percentage do not?", "100-65", "35%"),
    ("Of 50 seeds, 45 grow. What is the germination rate?", "45/50", "90%"),
    ("A tap gives 9 litres in 2 minutes. What is its rate?", "9/2", "4.5"),
    ("What percent of 7 is 6?", "6/7", "6/7"),
    ("A square has area 3. How long is a side?", "3^0.5", "1.73205080756888"),
    ("一个三位小数保留两位小数是3.50，这个数最大是多少？", "3.504", "3.504"),
    ("A number rounded to the nearest ten is 50. What is its least value?", "50-5", "45"),
    ("The nearest town is 5 km away. How far is half of that?", "5/2", "2.5"),
]
ROUNDINGS = {
    "（得数保留整数）": "1235",
    "（得數保留一位小數）": "1234.6",
    "（结果保留3位小数）": "1234.565",
    "（保留四位小数）": "1234.5650",
    "（精确到0.01）": "1234.57",
    "（精確到十分位）": "1234.6",
    "（精确到百位）": "1200",
    "（精确到个位）": "1235",
    "（精确到分）": "1234.57",
    "（四捨五入到小數點後第二位）": "1234.57",
    "（四捨五入取至小數第一位）": "1234.6",
    "（保留整十数）": "1230",
    "（用去尾法保留整数）": "1234",
    "（用进一法保留整十数）": "1240",
    "（保留三位有效数字）": "1230",
    "Round to the nearest whole number.": "1235",
    "Round to the nearest dollar.": "1235",
    "Round your answer to the nearest ten.": "1230",
    "Round to the nearest hundred.": "1200",
    "Round to the nearest hundredth.": "1234.57",
    "Round to the nearest cent.": "1234.57",
    "Round to the nearest 0.1.": "1234.6",
    "Round to the nearest $5.": "1235",
    "Round down to the nearest integer.": "1234",
    "Give your answer to 2 decimal places.": "1234.57",
    "(correct to one decimal place)": "1234.6",
    "(2 d.p.)": "1234.57",
    "Answer to 2 significant figures.": "1200",
}
ROUNDED = [
    ("What percent of 7 is 6? Round to the nearest percent.", "6/7", "86%"),
    ("What percent of 7 is 6, to the nearest tenth of a percent?", "6/7", "85.7%"),
    ("To the nearest tenth, what is 2 divided by 3?", "2/3", "0.7"),
    ("6是7的百分之几？（精确到0.1%）", "6/7", "85.7%"),
    ("3 pens cost 50 cents. How many cents is one, to the nearest cent?", "50/3", "17"),
    ("10米长的绳子分成3段，每段多少米？（精确到厘米）", "10/3", "3.33"),
    ("What is 1 minus 3.5, to the nearest whole number?", "1-3.5", "-3"),
]


@pytest.mark.parametrize(("text", "expression", "answer"), CASES + FORMS + ROUNDED)
def test_form(text, expression, answer):
    assert format_answer(text, parse(expression)) == answer


@pytest.mark.parametrize(("request_", "answer"), ROUNDINGS.items())
def test_rounds_half_up_on_request(request_, answer):
    question = "How much is it in all? " if request_.isascii() else "一共多少元？"
    assert format_answer(question + request_, parse("1234.565")) == answer


@pytest.mark.parametrize(
    ("text", "is_count"),
    [
        ("每车坐40人，130人需要几辆车？", True),
        ("還剩多少個蘋果？", True),
        ("有30人，每人5千克，共多少千克？", False),
        ("需要多少个小时？", False),
        ("平均每天看多少页？", False),
        ("一共多少块钱？", False),
        ("How many red apples are left?", True),
        ("How many more children came?", True),
        ("How many hours do 3 workers need?", False),
        ("How many kg of apples are left?", False),
        ("How many goals does she score on average?", False),
        ("How much do 3 apples cost?", False),
        ("", False),
    ],
)
def test_asks_for_count(text, is_count):
    assert asks_for_count(text) is is_count
