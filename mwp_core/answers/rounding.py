"""Reads a question's request to round its answer."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from mwp_core.answers.asking import Asking
from mwp_core.expression.values import decimal_places, fixed_text, round_half_up

_COUNTS = {
    word: count
    for count, words in enumerate(
        (
            "零 zero", "一 one first", "二 两 two second", "三 three third", "四 four fourth",
            "五 five fifth", "六 six sixth", "七 seven", "八 eight", "九 nine", "十 ten",
        )
    )
    for word in words.split()
}  # fmt: skip
_PLACE_VALUES = {
    word: Fraction(size)
    for size, words in {
        "1/10000": "万分位,ten-thousandth,ten thousandth",
        "1/1000": "千分位,千分之一,thousandth",
        "1/100": "百分位,百分之一,hundredth",
        "1/10": "十分位,十分之一,tenth",
        "1/4": "quarter",
        "1/2": "half",
        "1": "个位,整,whole,integer,one,unit,number,percent,per cent,%",
        "5": "five",
        "10": "十位,整十,ten",
        "100": "百位,整百,hundred",
        "1000": "千位,整千,thousand",
        "10000": "万位,整万,ten thousand",
        "100000": "十万位,hundred thousand",
        "1000000": "百万位,million",
        "100000000": "亿位",
    }.items()
    for word in words.split(",")
}
# Each family lists its usual unit first. "To the nearest cent" is two places only if dollars are asked for.
_UNIT_FAMILIES = [
    {name: Fraction(size) for size, names in family.items() for name in names.split(",")}
    for family in (
        {"1": "元,dollar,euro,pound,yuan", "1/10": "角,dime", "1/100": "分,cent,penny"},
        {
            "1": "米,公尺,meter,metre,m", "1000": "千米,公里,kilometer,kilometre,km", "1/10": "分米",
            "1/100": "厘米,公分,centimeter,centimetre,cm", "1/1000": "毫米,millimeter,millimetre,mm",
        },
        {"1": "千克,公斤,kilogram,kg", "1/1000": "克,公克,gram,g", "1000": "吨,ton,tonne"},
    )
]  # fmt: skip
_OTHER_UNITS = (
    "分钟|小时|秒|天|升|毫升|度|公顷|[平立]方|second|minute|"
    "hour|day|week|month|year|mile|yard|foot|inch|ounce|"
    "gallon|lit(?:er|re)|millilit(?:er|re)|degree|square|cubic|mph|person"
)


def _any_of(words: list[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_COUNT = rf"(?P<count>\d\d?|{_any_of(list(_COUNTS))})"
_UNIT = _any_of([name for family in _UNIT_FAMILIES for name in family])
_KEEP = "(?:保留|精确|准确|四舍五入|计算|取概数|取|算)(?:法?[到至])?"
_ROUND_TO = (
    r"(?:(?:保留|精确|准确|四舍五入|取概数|取)法?[到至]?|"
    r"(?:nearest|closest|(?:accurate|correct|round(?:ed)?) to(?: an?| the)?) )"
)
_SIGNIFICANT = re.compile(rf"{_COUNT}(?:[位个]有效数字| ?(?:significant (?:figure|digit)|sig\.? fig|s\.f\b))")
_PLACES = [
    re.compile(rf"{_KEEP}(?:小数点?[以之]?[后下]面?)第?{_COUNT}位"),
    re.compile(rf"{_KEEP}(?:小数第{_COUNT}位)"),
    re.compile(rf"{_KEEP}第?{_COUNT}位(?:小数|(?!\w))"),
    re.compile(
        r"(?:\(|\b(?:to|with|keep|keeping|retain|use|using|"
        rf"in) )(?:the )?(?:nearest )?{_COUNT}(?:st|nd|rd|th)?"
        r"[ -]?(?:decimal|d\.?p\b|places? (?:of decimal|after the (?:decimal )?point)|"
        r"digits? after the decimal)"
    ),
]
_TO_SIZE = re.compile(
    r"(?:(?:精确|准确|保留|四舍五入)[到至]|"
    rf"(?:nearest|accurate to|correct to) )\$?(?P<size>\d{{1,9}}(?:,000)*(?:\.\d{{1,9}})?)"
    rf"(?![\d位]| ?(?:decimal|d\.?p|sig))(?: ?(?P<unit>{_UNIT})s?(?![a-z]))?"
)
_TO_PLACE = re.compile(
    rf"(?:{_ROUND_TO}|"
    rf"省略(?=.{{1,3}}位?后面的尾数))(?P<place>{_any_of(list(_PLACE_VALUES))})(?:s|age)?(?![a-z])"
)
_TO_UNIT = re.compile(
    r"(?:(?:精确|准确|保留|四舍五入)[到至]\"?|"
    rf"nearest (?:whole )?)(?:{_OTHER_UNITS}|(?P<unit>{_UNIT}))s?(?![a-z])"
)
_TO_WHOLE = re.compile(
    r"(?:结果|得数|答案|商)(?:要|请|用)?(?:四舍五入|进一法|去尾法)|"
    r"\bround (?:(?:your|the) \w+ )?(?:up|down|off)\b"
)
_UP = re.compile(r"进一法|向上取整|无条件进[位入]|\bround(?:ed|ing)? (?:(?:your|the) \w+ |it )?up\b")
_DOWN = re.compile(r"去尾法|向下取整|无条件舍去|\bround(?:ed|ing)? (?:(?:your|the) \w+ |it )?down\b")
# "保留两位小数是3.50" tells of a number already rounded.
_TELLS_RESULT = re.compile(
    r"[^\d,，。.?()]{0,4}[,，]?(?:以?后|所得的?|的|近似[数值]|结果|大?约)*(?:是|为|得到?|等于)\d"
)
_INSTRUCTS = re.compile(r"answer|result|(?:^|[.?(] ?)(?:please )?(?:round|give|keep|to the nearest)\b")


@dataclass(frozen=True)
class Rounding:
    size: Fraction = Fraction(1)
    """The answer is a multiple of this."""
    significant_digits: int = 0
    to_whole: Callable[[Fraction], int | Fraction] = lambda value: round_half_up(value, 0)

    def text(self, value: Fraction) -> str:
        size = self.size
        if self.significant_digits and value:
            magnitude = len(str(abs(value.numerator))) - len(str(value.denominator))
            magnitude -= abs(value) < Fraction(10) ** magnitude
            size = Fraction(10) ** (magnitude + 1 - self.significant_digits)
        return fixed_text(self.to_whole(value / size) * size, decimal_places(size) or 0)


def requested_rounding(asking: Asking) -> Rounding | None:
    size, digits = _requested_size(asking), _request(_SIGNIFICANT, asking)
    if size is None and digits is None:
        return None
    rounding = Rounding(size or Fraction(1), _count(digits) if digits else 0)
    for direction, to_whole in ((_UP, math.ceil), (_DOWN, math.floor)):
        if direction.search(asking.text):
            return Rounding(rounding.size, rounding.significant_digits, to_whole)
    return rounding


def _requested_size(asking: Asking) -> Fraction | None:
    for pattern in _PLACES:
        if match := _request(pattern, asking):
            return Fraction(1, 10 ** _count(match))
    if match := _request(_TO_SIZE, asking):
        return Fraction(match["size"].replace(",", "")) * _in_asked_unit(match["unit"], asking) or None
    if match := _request(_TO_UNIT, asking):
        return _in_asked_unit(match["unit"], asking)
    if match := _request(_TO_PLACE, asking):
        size = _PLACE_VALUES[match["place"]]
        asks_in = re.search("(?:多少|几)([万亿]位?)", asking.clause)
        return size / _PLACE_VALUES[asks_in[1][0] + "位"] if asks_in and size >= 10_000 else size
    return Fraction(1) if _request(_TO_WHOLE, asking) else None


def _request(pattern: re.Pattern[str], asking: Asking) -> re.Match[str] | None:
    """The last match that is about the answer, rather than about something in the story."""
    text = asking.text
    for match in reversed(list(pattern.finditer(text))):
        if not match[0].isascii():
            if not _TELLS_RESULT.match(text, match.end()):
                return match
        elif match.start() >= asking.start or _INSTRUCTS.search(text[: match.end()].rpartition(". ")[2]):
            return match
    return None


def _count(match: re.Match[str]) -> int:
    return int(match["count"]) if match["count"].isdigit() else _COUNTS[match["count"]]


def _in_asked_unit(unit: str | None, asking: Asking) -> Fraction:
    """The size of `unit` in the unit that the question asks for."""
    family = next((family for family in _UNIT_FAMILIES if unit in family), None)
    if family is None or unit is None:
        return Fraction(1)
    asked = re.search(rf"(?:多少|几|how many |\bin )({_any_of(list(family))})s?(?![a-z钟])", asking.clause)
    if asked:
        return family[unit] / family[asked[1]]
    return family[unit] if family is _UNIT_FAMILIES[0] else Fraction(1)
