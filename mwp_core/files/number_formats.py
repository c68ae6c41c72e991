"""A workbook's number in the form that its cell shows, though never rounded."""

import re
from datetime import datetime, timedelta
from fractions import Fraction
from functools import lru_cache

from mwp_core.files.ambiguity import RETYPE
from mwp_core.files.cells import SheetCell, number_text

_BUILT_IN = {
    **dict.fromkeys((9, 10), "percent"),
    **dict.fromkeys((12, 13), "fraction"),
    # 27-36 and 50-58 are East Asian: 58 is the 3月4日 that Chinese Excel makes of 3/4.
    **dict.fromkeys((*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)), "date"),
}
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|e[-+]', re.IGNORECASE)
_DAY_ZERO = datetime(1899, 12, 30)
_DAYS_TO_1904 = 1462
_LAST_DAY = 2_958_465


@lru_cache(maxsize=256)
def _kind(number_format: str | int) -> str:
    if isinstance(number_format, int):
        return _BUILT_IN.get(number_format, "plain")
    code = _LITERALS.sub("", number_format).split(";")[0].lower()
    if re.search("[ymdhs]", code):
        return "date"
    if re.search(r"[?#0]\s*/\s*[?#\d]", code):
        return "fraction"
    if '"%"' in number_format or r"\%" in number_format:
        return "percent sign"
    return "percent" if "%" in code else "padded" if re.fullmatch("00+", code) else "plain"


def date_cell(text: str, days: float | None = None, number_format: str | int = 0) -> SheetCell:
    fault = f"is stored as the date or time {text}, which a spreadsheet makes of text such as 3/4; {RETYPE}"
    return SheetCell(text, days, number_format, fault=fault)


def number_cell(number: float, number_format: str | int, *, from_1904: bool = False) -> SheetCell:
    kind = _kind(number_format)
    text = number_text(number)
    if kind == "date" and 0 <= number < _LAST_DAY - _DAYS_TO_1904:
        days = number + _DAYS_TO_1904 if from_1904 and number >= 1 else number
        moment = _DAY_ZERO + timedelta(seconds=round(days * 86_400))
        shown = moment.time().isoformat() if days < 1 else str(moment).removesuffix(" 00:00:00")
        return date_cell(shown, days, number_format)
    if kind == "percent":
        text = number_text(number * 100) + "%"
    elif kind == "percent sign":
        text += "%"
    elif kind == "fraction":
        text = _fraction_text(number, mixed=not str(number_format).startswith("?")) or text
    elif kind == "padded" and text.isdigit():
        text = text.zfill(str(number_format).count("0"))
    return SheetCell(text, number, number_format)


def _fraction_text(number: float, *, mixed: bool) -> str:
    fraction = Fraction(abs(number)).limit_denominator(9999)
    if abs(fraction - abs(number)) > 1e-12:
        return ""
    whole, part = divmod(fraction, 1)
    return ("-" if number < 0 else "") + (f"{whole} {part}" if mixed and whole and part else str(fraction))
