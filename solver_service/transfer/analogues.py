"""How each neighbour stands to a question, and what its expression becomes there."""

import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from mwp_core.errors import InputError
from mwp_core.expression import Expression
from mwp_core.lessons import Lesson
from mwp_core.problem import Problem
from mwp_core.solution import Neighbour
from mwp_core.text import Question
from solver_service.model.folder import StoredModel
from solver_service.model.inputs import QuestionTokens
from solver_service.model.tokeniser import Tokeniser
from solver_service.transfer.align import align, fits_between
from solver_service.transfer.carrying import carried
from solver_service.transfer.likeness import Likeness, Profile
from solver_service.transfer.recalled import Recalled
from solver_service.transfer.topics import Topics

_BYTES_A_CHARACTER_READ = 600
# Pairs of quantities aligned for one question. A usual neighbour brings about ten.
_MOST_PAIRS = 2000


@dataclass(eq=False)
class Analogue:
    """A neighbour as it stands to the question."""

    neighbour: Neighbour
    recalled: Recalled
    weight: float
    """Eq. 1; 0 if nothing of it carries over."""
    likeness: Likeness
    same_wording: bool
    same_text: bool
    topic: float = 0.0
    """From 0 to 1: how much of their subject the two share."""
    as_many_quantities: bool = False
    new_constant: bool = False
    """Its expression has a number that neither its question nor the model supplies."""
    doubtful: bool = False
    """What it gives here may be a best guess, and no more."""
    moves: list["Move"] = field(default_factory=list)
    path: int = 0
    """The search's path that sees it; 0, the path with no neighbour, if the network did not read it."""
    familiarity: float = 0.0
    """The log probability of its own expression under the network, if that read it: low for a new type."""


@dataclass(frozen=True, eq=False)
class Move:
    """A neighbour's expression on the question's quantities. The last three fields are `align`'s."""

    analogue: Analogue
    tree: Expression
    fit: float
    behind: float
    in_order: bool

    @cached_property
    def strength(self) -> float:
        """From 0 to 1: how alike the two problems are, less for a second-best alignment."""
        likeness = self.analogue.likeness
        return (likeness.words + likeness.pairs) / 2 * math.exp(-2 * self.behind)

    @property
    def turned(self) -> bool:
        """It answers the same question with "more" for "fewer" or the like, so hardly this one."""
        return self.analogue.likeness.turned and self.in_order


class Transfer:
    """Thread-safe."""

    def __init__(self, model: StoredModel, tokeniser: Tokeniser, cache_bytes: int) -> None:
        self._settings, self._tokeniser = model.settings, tokeniser
        self._topics = Topics(model, tokeniser.unknown)
        kept: LRUCache[object, Recalled] = LRUCache(
            cache_bytes, lambda z: _BYTES_A_CHARACTER_READ * len(z.text)
        )
        self._recalled = cached(kept, lock=threading.Lock())(self._read)

    def analogues(
        self, question: Question, tokens: QuestionTokens, neighbours: Sequence[Neighbour]
    ) -> list[Analogue]:
        """A neighbour that cannot be read is left out."""
        read = []
        for neighbour in neighbours:
            with suppress(InputError):
                read.append((neighbour, self._recalled(neighbour.text, neighbour.expression)))
        profile, topic = Profile.of(question), self._topics.of(tokens)
        rules = [carried(z.lesson, question) for _, z in read]
        odds = np.exp([(neighbour.score - 1) / self._settings.temperature for neighbour, _ in read])
        odds *= [tree is not None for tree, _ in rules]
        analogues: list[Analogue] = []
        pairs = 0
        for (neighbour, z), (tree, doubtful), own in zip(read, rules, odds.tolist(), strict=True):
            analogue = Analogue(
                neighbour,
                z,
                own / (odds.sum() or 1),
                Likeness.between(profile, z.profile),
                same_wording=z.question.wording == question.wording,
                same_text=z.question.key == question.key,
                topic=topic.overlap(self._topics.of(z.tokens)) if z.tokens else 0.0,
                as_many_quantities=len(z.question.quantities) == len(question.quantities),
                new_constant=not {*map(str, z.lesson.constants)} <= {*self._settings.constants},
                doubtful=doubtful,
            )
            # It takes fitted weights to judge a moved expression, unless this very problem was taught.
            pairs += len(z.question.quantities) * len(question.quantities)
            affordable = pairs <= _MOST_PAIRS or (analogue.same_wording and not analogues)
            if tree and ((self._settings.ranking and affordable) or analogue.same_text):
                fits = fits_between(z.question, z.profile, question, profile)
                analogue.moves = [Move(analogue, *way) for way in align(tree, z.question, question, fits)]
            analogues.append(analogue)
        return analogues

    def _read(self, text: str, expression: str) -> Recalled:
        lesson, tokens = Lesson.of(Problem(text, expression)), None
        with suppress(InputError):
            tokens = self._tokeniser.tokens(lesson.question)
        return Recalled(text, expression, lesson, Profile.of(lesson.question), tokens)
