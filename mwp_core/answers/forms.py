"""Writes a value in the form that its question asks for."""

import re
from enum import Enum, auto
from fractions import Fraction

from mwp_core.answers.asking import Asking, read_asking
from mwp_core.answers.rounding import requested_rounding
from mwp_core.expression import Expression, Number, Operation, evaluate, numbers, value_text
from mwp_core.expression.tree import walk, written_fraction
from mwp_core.expression.values import SHOWN_DIGITS, Inexact, decimal_places, decimal_text


class Form(Enum):
    DECIMAL = auto()
    FRACTION = auto()
    MIXED = auto()
    PERCENT = auto()


_TOLD_FORMS = [
    (
        form,
        re.compile(
            rf"(?:[用以](?:最简)?{chinese}(?:来|形式)?(?:表示|作答)|(?:[化写][成为作]|填)(?:最简)?{chinese}(?!后)|多少{chinese})|"
            rf"\b(?:as|in|to|into) (?:an? |its )?(?:simplified |common |simple )?(?:{english})s?\b(?! (?:place|point))"
        ),
    )
    for form, chinese, english in (
        (Form.PERCENT, "百分[数比率]", "percent|percentage|per cent"),
        (Form.MIXED, "带分数", "mixed number|mixed fraction"),
        (Form.FRACTION, "假?分数", "(?:improper )?fraction|simplest form|lowest term"),
        (Form.DECIMAL, "小数", "decimal"),
    )
]
_ASKS_PERCENT = re.compile(
    r"百分之(?:几|多少|\(\))|(?:多少|几|\(\)|_) ?%|百分[比率数](?:约?[是为]|$)|几[成折](?![年人])|"
    r"^(?:what|how many|how much) (?:per ?cent(?:age)?\b(?! point)|%)|"
    r"^(?:what|find|calculate|compute|determine)(?:'s| is| was| will be| would be)? "
    r"(?:the|his|her|its|their|\w+'s) (?:[a-z']+ ){0,2}percent(?:age)?\b(?! point)"
)
_ASKS_FRACTION = re.compile(
    r"几分之几|比值|比例尺[是为=]|\(\(\)\)/\(\(\)\)\)?$|\(\)/\(\)$|(?<!百分)比是(?:多少|几)|\b(?:what|the|how many) (?:fractions?|ratio)\b|^what part\b"
)
_ASKS_RATE = re.compile(
    r"(?<![概机几频效速功汇周倍斜心])率(?:约|大约|各|又|应|最高|最低)?(?:是|为|达到?|有|=)?(?:多少|几|\(\)|$)|浓度(?:约?是|为|变为)?(?:多少|$)|"
    r"^\w+ (?:is |was )?(?:[a-z']+ ){0,4}?(?:(?:survival|germination|attendance|pass|passing|qualified|qualification|"
    r"success|hit|interest|tax|growth|profit|discount|defect|error|accuracy|yield|extraction|compliance) rate|"
    r"concentration|profit margin)\b"
)
_ASKS_CHANCE = re.compile(r"[概机几]率|可能性|\b(?:probability|chances?|likelihood)\b")
_ASKS_SHARE = re.compile(r"(?:[的占]|(?:比.+|[增提降减节超])\D{1,3})多少$")
_NAMES_UNIT = re.compile(r"(?:多少|几)[^\W呢啊呀没未才]|^how many")
_ABOUT_MONEY = re.compile(r"[元钱$£€¥]|\b(?:dollars?|cents?|yuan|euros?|money|cost|price|pay)\b")
_ABOUT_PARTS = re.compile(r"平均|缩小|等长|\d:\d")
_DECIMAL = re.compile(r"\d\.\d*[1-9]")
_FRACTION = re.compile(r"\d ?\)? ?/ ?\(? ?\d|(?<!百)分之|\\d?frac")
_MEASURED_FRACTION = re.compile(
    r"\d ?\)? ?/ ?\(? ?\d+[ )]*(?:[千分厘毫平立]|[米吨克升]|公[斤顷里]|小?时|"
    r"(?:of an? )?(?:k?g|[kcd]?m|(?:kilo|centi)?(?:met|lit|gram)\w*|tons?|cups?|miles?|pounds?|hours?|yards?|inch\w*|"
    r"feet|foot|gallons?|\w+spoons?)\b)"
)
_ABOUT_NUMBERS = re.compile(
    r"[和差积商数](?:是|为|等于)(?:多少|几)|=|计算|^[^a-z\u3400-\u9fff]*$|^what is [^a-z]*$"
)
_HUNDRED = Number(Fraction(100))


def format_answer(question_text: str, tree: Expression) -> str:
    """The value as an integer, a decimal, a fraction or a percentage; rounded only if the question asks."""
    value, asking = evaluate(tree), read_asking(question_text)
    rounding = requested_rounding(asking)
    form = _asked_form(asking, value)
    if form is None:
        form = Form.DECIMAL if rounding else _customary_form(asking, tree, value)
    elif form is Form.PERCENT and _is_in_points(asking, tree, value):
        value = type(value)(value / 100)

    if form is Form.PERCENT:
        points = type(value)(value * 100)
        if rounding:
            return f"{rounding.text(points)}%"
        if isinstance(points, Inexact) or decimal_places(points) is not None:
            return f"{decimal_text(points)}%"
    if rounding:
        return rounding.text(value)
    if form is Form.MIXED and abs(value) > 1 and value.denominator > 1 and not isinstance(value, Inexact):
        return f"{int(value)} {abs(value) % 1}"
    return decimal_text(value) if form is Form.DECIMAL else value_text(value)


def asks_for_percent(question_text: str, value: Fraction) -> bool:
    return _asked_form(read_asking(question_text), value) is Form.PERCENT


def _asked_form(asking: Asking, value: Fraction) -> Form | None:
    for form, pattern in _TOLD_FORMS:
        if pattern.search(asking.text):
            return form
    if _ASKS_PERCENT.search(asking.clause):
        # 打几折 is answered with 80%, or with the 8 of 八折.
        return Form.DECIMAL if value > 1 and re.search("几[成折]", asking.clause) else Form.PERCENT
    if _ASKS_FRACTION.search(asking.clause):
        return Form.FRACTION
    if _ASKS_RATE.search(asking.clause) and not _NAMES_UNIT.search(asking.clause):
        return Form.PERCENT
    if re.search(r"百分号前|nearest (?:\w+ (?:of an? )?)?percent|(?:精确到|nearest )[\d.]* ?%", asking.text):
        return Form.PERCENT
    return None


def _customary_form(asking: Asking, tree: Expression, value: Fraction) -> Form:
    """With no form asked for, an answer is written in the style of the question's own numbers."""
    text, clause = asking.text, asking.clause
    if not 0 < (decimal_places(value) or 0) <= SHOWN_DIGITS:
        return Form.FRACTION
    if _ASKS_CHANCE.search(clause):
        return Form.PERCENT if "%" in text else Form.DECIMAL if _DECIMAL.search(text) else Form.FRACTION
    if _is_share(clause, tree, value):
        is_in_parts = _FRACTION.search(text) or _ABOUT_PARTS.search(text)
        return Form.FRACTION if is_in_parts and "%" not in text else Form.PERCENT
    if _is_of_percentages(tree) and not _NAMES_UNIT.search(clause):
        return Form.PERCENT
    if _DECIMAL.search(text):
        return Form.DECIMAL
    if not _FRACTION.search(text) or _ABOUT_MONEY.search(clause):
        return Form.DECIMAL
    is_in_fractions = value < 1 or _MEASURED_FRACTION.search(text) or _ABOUT_NUMBERS.search(text)
    return Form.FRACTION if is_in_fractions else Form.DECIMAL


def _is_of_percentages(tree: Expression) -> bool:
    """Whether the tree holds percentages and the whole, 1, and nothing else."""
    parts = [number for number in numbers(tree) if number.value != 1]
    return bool(parts) and all(number.spelling.endswith("%") for number in parts)


def _is_share(clause: str, tree: Expression, value: Fraction) -> bool:
    """Whether one amount is compared with another, as in 女生占全班的多少, which names no unit."""
    if not _ASKS_SHARE.search(clause) or value > 3:
        return False
    divides = any(
        isinstance(node, Operation) and node.operator == "/" and (node is tree or not written_fraction(node))
        for node in walk(tree)
    )
    return divides or any(number.spelling.endswith("%") for number in numbers(tree))


def _is_in_points(asking: Asking, tree: Expression, value: Fraction) -> bool:
    """Whether the tree gives 35 for 35%, as `14/40*100` and `100-65` do."""
    multiplies_by_hundred = any(
        isinstance(node, Operation) and node.operator == "*" and _HUNDRED in node.operands
        for node in walk(tree)
    )
    if value > 10 and multiplies_by_hundred:
        return True
    percentages = {
        Fraction(digits) for digits in re.findall(r"(\d+(?:\.\d+)?) ?(?:%|per ?cent)", asking.text)
    }
    if not re.search(r"(?<![\d.])100(?![\d,])|一百|hundred", asking.text):
        percentages.add(_HUNDRED.value)
    return _power_of_points(tree, percentages - {Fraction(1)}) == 1


def _power_of_points(tree: Expression, percentages: set[Fraction]) -> int:
    """Treats "percentage points" as a unit, and gives its power in the tree's value."""
    if isinstance(tree, Number):
        return int(tree.value in percentages)
    powers = [_power_of_points(operand, percentages) for operand in tree.operands]
    if tree.operator == "*":
        return sum(powers)
    return powers[0] - powers[1] if tree.operator == "/" else max(powers)
