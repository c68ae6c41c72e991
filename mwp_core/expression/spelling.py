"""Brings the many ways of writing arithmetic down to ASCII operators and round brackets."""

import re
import unicodedata

_SIGNS = {
    "*": "×✕✖⨉∗·•⋅∙",
    "/": "÷⁄∕➗",
    "-": "−–—‐‑―➖",
    "+": "➕",
    ":": "∶",
    "(": "[{【〔",
    ")": "]}】〕",
    "x": "χ",
}
_PLAIN_SIGNS = str.maketrans({sign: plain for plain, signs in _SIGNS.items() for sign in signs})
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_SUPERSCRIPT = re.compile("⁻?[⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = re.compile(r"(?:(?<=\d) )?([¼-¾⅐-⅞])")
# Whoever writes both signs, as in 6÷3/4, means the slash as a fraction.
_DIVIDED_BY_FRACTION = re.compile(r"÷ *(\d+/\d+)(?![\d.^%])")
_DOTS = re.compile("[·•⋅。]{2,}|⋯+")
_LATEX_WORDS = {
    "times": "*", "cdot": "*", "div": "÷", "pi": "π", "%": "%", "$": "$", "approx": "≈", "left": "",
    "right": "", "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "sqrt": "√", "gcd": "gcd",
    "bmod": " mod ", "cdots": "...", "ldots": "...", "{": "(", "}": ")", "(": "", ")": "", "[": "", "]": "",
    ",": "", ";": " ", "!": "", " ": " ", "\\": "\n",
}  # fmt: skip
_LATEX_WORD = re.compile(r"\\([a-z]+|.)")
_LATEX_TEXT = re.compile(r"\\(?:text|mathrm|boxed)\s*\{([^{}]*)\}")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\s*(?:\{([^{}]*)\}|(\d))\s*(?:\{([^{}]*)\}|(\d))")
_LATEX_GROUP = re.compile(r"(\^|\\sqrt)\s*\{([^{}]*)\}")


def plain(text: str) -> str:
    """Half-width text with one sign for each operator. Words are left as they are."""
    # Compatibility folding alone would turn 4² into 42 and 1½ into 11/2.
    text = _SUPERSCRIPT.sub(r"^\g<0>", _INVISIBLE.sub("", text))
    text = unicodedata.normalize("NFKC", _VULGAR_FRACTION.sub(r"(\1)", text))
    if "\\" in text:
        text = _without_latex(text)
    text = _DIVIDED_BY_FRACTION.sub(r"÷(\1)", text)
    return _DOTS.sub("...", text).replace("**", "^").translate(_PLAIN_SIGNS)


def _without_latex(text: str) -> str:
    previous = None
    while text != previous:  # Innermost braces first.
        previous = text
        text = _LATEX_TEXT.sub(r"\1", _LATEX_GROUP.sub(r"\1(\2)", text))
        text = _LATEX_FRACTION.sub(r"((\1\2)/(\3\4))", text)
    return _LATEX_WORD.sub(lambda word: _LATEX_WORDS.get(word[1], word[0]), text)
