"""A cell's value as text, and keeping text from being taken for something else in a CSV file."""

import json
import math
import re
from dataclasses import dataclass
from decimal import Decimal

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
MONTH_AND_DAY = (
    rf"\d{{1,2}}[-./ ]+{MONTH}(?:[-./, ]+\d{{2,4}})?|{MONTH}[-./ ]+\d{{1,4}}(?:[-./, ]+\d{{2,4}})?"
    r"|(?:\d{2,4}年)?\d{1,2}月\d{1,2}日|\d{4}年\d{1,2}月"
)
_RUN_AS_FORMULA = re.compile(r"[\t\r]|\s*(?!-\d+(?:\.\d+)?%?\Z)[=+\-@＝＋－＠]")
_CONVERTED = re.compile(
    rf"{MONTH_AND_DAY}|(?:\d+ )?\d+(?: ?[-/:] ?\d+){{1,2}}(?: ?[ap]m)?|\d+\.\d+\.\d+"
    r"|0\d+|\d{12,}|[\d.]+e[-+]?\d+|\([\d.]+\)",
    re.IGNORECASE,
)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


@dataclass(frozen=True)
class SheetCell:
    """A workbook's cell that is more than text."""

    text: str
    number: float | None = None
    number_format: str | int = 0
    """A format code, or the number of a built-in one."""
    formula: str = ""
    fault: str = ""
    """Why the text may not be what was typed, worded to follow the column's name."""


@dataclass(frozen=True)
class Line:
    """One row of a table, before its columns have names."""

    number: int
    cells: list[object]
    error: str = ""


def number_text(number: float) -> str:
    """To the 15 digits that a spreadsheet keeps, so 0.1 + 0.2 is 0.3; never with an exponent."""
    return format(Decimal(f"{number:.15g}"), "f")


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, SheetCell):
        return value.text
    if isinstance(value, float):
        return "" if math.isnan(value) else number_text(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def column_letter(index: int) -> str:
    """0 is A, 26 is AA."""
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def column_index(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def needs_guard(text: str) -> bool:
    """Whether a spreadsheet would run the text, or change it, on opening a CSV file."""
    # Looking past apostrophes gives text that starts with one a second, so that `unguard` is exact.
    bare = text.lstrip("'")
    return bool(_RUN_AS_FORMULA.match(bare) or _CONVERTED.fullmatch(bare.strip()))


def guard(text: str) -> str:
    return f"'{text}" if needs_guard(text) else text


def unguard(text: str) -> str:
    """Undo `guard`, and the `="3/4"` that other programs write for the same purpose."""
    if text.startswith("'") and needs_guard(text):
        return text[1:]
    wrapped = _TEXT_FORMULA.fullmatch(text)
    return wrapped[1] if wrapped else text
