"""How alike two questions are, by their words alone, so that it means the same with any memory."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, product
from typing import TypeVar

from mwp_core.text import Question

_Item = TypeVar("_Item")
_QUANTITY = "#"
_WORD = re.compile(r"[a-z]+|[^\W\d_]|[#$,.?;!]")
_CLAUSE_ENDS = frozenset(",.?;!")
_REACH = 10
_FADE = 0.8
_FADE_PAST_CLAUSE = 0.25
# The "and" before a list's last quantity says less of it than the noun two words on.
_GLUE_WEIGHT = 0.4
_GLUE = frozenset(
    _WORD.findall(
        "a an the of and to in on at is are was were has have had it its he she they his her their that this "
        "with as by 的了和有是个一在"
    )
)
# Swapping one side for the other turns the arithmetic round while leaving the texts nearly equal.
_OPPOSITES = [
    (frozenset(one.split()), frozenset(other.split()))
    for one, other in (
        ("多 增 加 涨 升 高 快 贵 大 长 重", "少 减 降 低 矮 慢 便 小 短 轻"),
        ("和 共", "差 剩"),
        ("乘", "除"),
        (
            "more increase increased rise rose gain gained gains",
            "fewer less decrease decreased fell lose lost loses",
        ),
        ("taller longer older heavier faster larger", "shorter younger lighter slower smaller cheaper"),
        ("sum altogether total plus", "difference left remain minus"),
    )
]
_OPPOSITE_PAIRS = frozenset(
    pair for up, down in _OPPOSITES for pair in (*product(up, down), *product(down, up))
)


@dataclass(frozen=True)
class Profile:
    """A question's words: English words, and Chinese characters."""

    sequence: list[str]
    words: Counter[str]
    pairs: Counter[tuple[str, str]]
    asking: Counter[str]
    """The words of the last clause."""
    contexts: list[dict[str, float]]
    """For each quantity, the words around it weighted by nearness, at unit length."""

    @classmethod
    def of(cls, question: Question) -> "Profile":
        text = _QUANTITY.join(segment.replace(_QUANTITY, " ") for segment in question.segments)
        words = _WORD.findall(text)
        ends = [place for place, word in enumerate(words[:-1]) if word in _CLAUSE_ENDS]
        plain = [word for word in words if word not in _CLAUSE_ENDS]
        places = [place for place, word in enumerate(words) if word == _QUANTITY]
        return cls(
            plain,
            Counter(plain),
            Counter(pairwise(plain)),
            Counter(word for word in words[ends[-1] if ends else 0 :] if word not in _CLAUSE_ENDS),
            _telling([_context(words, place) for place in places]),
        )


@dataclass(frozen=True)
class Likeness:
    """Shares from 0 to 1."""

    words: float
    pairs: float
    asking: float
    opposed: bool
    """One has a word such as "more" where the other has only its opposite."""
    turned: bool
    """The same story word for word, names apart, with one such word turned round."""

    @classmethod
    def between(cls, one: Profile, other: Profile) -> "Likeness":
        gained, lost = (one.words - other.words).keys(), (other.words - one.words).keys()
        opposed = any(
            (gained & up and lost & down) or (gained & down and lost & up) for up, down in _OPPOSITES
        )
        return cls(
            _dice(one.words, other.words),
            _dice(one.pairs, other.pairs),
            _dice(one.asking, other.asking),
            opposed,
            _is_turned(one.sequence, other.sequence),
        )


def context_cosine(one: dict[str, float], other: dict[str, float]) -> float:
    return sum(weight * other.get(word, 0.0) for word, weight in one.items())


def _is_turned(one: list[str], other: list[str]) -> bool:
    if len(one) != len(other):
        return False
    kept = [pair for pair in zip(one, other, strict=True) if pair not in _OPPOSITE_PAIRS]
    if len(one) - len(kept) != 1:
        return False
    # Renaming must be one to one: "B has fewer than A" says the same as "A has more than B".
    renaming = set(kept)
    one_to_one = len(renaming) == len(dict(renaming)) == len({new for _, new in renaming})
    return one_to_one and sum(old == new for old, new in kept) >= len(kept) / 2


def _dice(one: Counter[_Item], other: Counter[_Item]) -> float:
    return 2 * (one & other).total() / max(1, one.total() + other.total())


def _context(words: list[str], place: int) -> dict[str, float]:
    context: dict[str, float] = {}
    for side, neighbours in (("<", words[:place][::-1]), (">", words[place + 1 :])):
        weight = 1.0
        for distance, word in enumerate(neighbours[:_REACH]):
            if word in _CLAUSE_ENDS or word == _QUANTITY:
                weight *= _FADE_PAST_CLAUSE if word != _QUANTITY else 0.5
                continue
            stem, own = word.removesuffix("s"), weight * (_GLUE_WEIGHT if word in _GLUE else 1)
            context[stem] = max(own, context.get(stem, 0.0))
            if distance == 0:
                context[side + stem] = own
            weight *= _FADE
    return context


def _telling(contexts: list[dict[str, float]]) -> list[dict[str, float]]:
    """A word that stands beside every quantity says little about which is which."""
    totals: dict[str, float] = {}
    for context in contexts:
        for word, weight in context.items():
            totals[word] = totals.get(word, 0.0) + weight
    weighted = [
        {word: weight**1.5 / totals[word] for word, weight in context.items()} for context in contexts
    ]
    lengths = [math.hypot(*context.values()) for context in weighted]
    return [
        {word: weight / length for word, weight in context.items()}
        for context, length in zip(weighted, lengths, strict=True)
    ]
