"""Splits one side of an equation into numbers, signs and names."""

import re
from fractions import Fraction

from mwp_core.errors import ExpressionError
from mwp_core.expression.evaluation import ExpressionLimitError
from mwp_core.expression.tree import Number
from mwp_core.limits import MAX_VALUE_DIGITS

Token = Number | str

FUNCTIONS = ("floor", "ceil", "mod", "gcd", "lcm", "sqrt")
PI = Number(Fraction("3.14"), "3.14")

_INTEGER = r"(?:\( *[0-9]+ *\)|[0-9]+)"
_MIXED = re.compile(
    rf"([0-9]+)(?: *又? *\( *({_INTEGER}) */ *({_INTEGER}) *\)|(?: *又 *| +)([0-9]+)/([0-9]+)(?![0-9.]))"
)
_PLAIN_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE](?P<exponent>[-+]?[0-9]+))?"
_NUMBER = re.compile(_PLAIN_NUMBER)
_GROUPED_NUMBER = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|" + _PLAIN_NUMBER)
_NAME = re.compile(rf"ceiling|{'|'.join(FUNCTIONS)}|pi|[a-z]+|\( *\)|[-+*/^:(),%‰√π⌊⌋⌈⌉□?]", re.IGNORECASE)
_SAME_AS: dict[str, list[Token]] = {
    "ceiling": ["ceil"], "√": ["sqrt"], "π": ["pi"], "⌊": ["floor", "("], "⌈": ["ceil", "("], "⌋": [")"],
    "⌉": [")"], "()": ["?"], "□": ["?"],
}  # fmt: skip


def tokenise(text: str) -> list[Token]:
    """Takes text that `spelling.plain` has been over."""
    tokens: list[Token] = []
    # For each open bracket, whether a comma there parts two arguments, as in gcd(120,180).
    takes_comma = [False]
    position = 0
    while position < len(text):
        if text[position].isspace() or text[position] in "$¥£€":
            position += 1
            continue
        if match := _MIXED.match(text, position):
            tokens.append(_mixed_number(match))
        elif match := (_NUMBER if takes_comma[-1] else _GROUPED_NUMBER).match(text, position):
            tokens.append(_number(match))
        elif match := _NAME.match(text, position):
            name = match[0].lower().replace(" ", "")
            for token in _SAME_AS.get(name, [name]):
                if token == "(":
                    takes_comma.append(bool(tokens) and tokens[-1] in ("mod", "gcd", "lcm"))
                elif token == ")" and len(takes_comma) > 1:
                    takes_comma.pop()
                tokens.append(token)
        else:
            raise ExpressionError(f"cannot read {text[position]!r} in the expression")
        position = match.end()
    return [_as_times(tokens, index) for index in range(len(tokens))]


def _as_times(tokens: list[Token], index: int) -> Token:
    """An x between two numbers is a multiplication sign."""
    if tokens[index] == "x" and 0 < index < len(tokens) - 1:
        before, after = tokens[index - 1], tokens[index + 1]
        ends_number = isinstance(before, Number) or before in (")", "%", "pi")
        if ends_number and (isinstance(after, Number) or after in ("(", "pi", *FUNCTIONS)):
            return "*"
    return tokens[index]


def _number(match: re.Match[str]) -> Number:
    if abs(int(match["exponent"] or 0)) > MAX_VALUE_DIGITS:
        raise ExpressionLimitError(f"a number is past the limit of {MAX_VALUE_DIGITS:,} digits")
    digits = match[0].replace(",", "")
    return Number(Fraction(digits), digits)


def _mixed_number(match: re.Match[str]) -> Number:
    whole, top, bottom = (int(part.strip("( )")) for part in match.groups() if part)
    if bottom == 0:
        raise ExpressionError("the expression divides by zero")
    return Number(whole + Fraction(top, bottom), f"{whole}({top}/{bottom})")
