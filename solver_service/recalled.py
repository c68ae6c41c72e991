"""Neighbours read and encoded for the model, with the most recent kept."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from cachetools import LRUCache

from mwp_core.errors import InputError
from mwp_core.expression import Expression, parse
from mwp_core.quantities import Question, read_question
from mwp_core.solution import Neighbour
from solver_service.binding import bind
from solver_service.likeness import Profile
from solver_service.model.analogy import Encoded, encode
from solver_service.model.state import Runner
from solver_service.targets import target_tokens, target_tree
from solver_service.tokeniser import Tokeniser

_BYTES_BESIDE_TENSORS = 32 << 10


@dataclass
class Recalled:
    question: Question
    tree: Expression
    """As its author wrote it, bound to its quantities."""
    profile: Profile
    encoded: Encoded | None = None
    """None when it is too long for the model. Its expression can still be moved."""

    def size(self) -> int:
        return _BYTES_BESIDE_TENSORS + (self.encoded.keys_values.nbytes if self.encoded else 0)


class RecalledCache:
    """Keyed by text and expression, so no change to a memory can make an entry stale. Thread-safe."""

    def __init__(self, network: Runner, tokeniser: Tokeniser, *, normalised: bool, size: int) -> None:
        """`size` is in bytes."""
        self._network, self._tokeniser, self._normalised = network, tokeniser, normalised
        self._kept: LRUCache[tuple[str, str], Recalled] = LRUCache(size, getsizeof=Recalled.size)
        self._lock = threading.Lock()

    def read(self, neighbours: Iterable[Neighbour]) -> dict[tuple[str, str], Recalled]:
        """By text and expression. A neighbour that cannot be read is left out."""
        wanted = dict.fromkeys((neighbour.text, neighbour.expression) for neighbour in neighbours)
        with self._lock:
            found = {key: self._kept[key] for key in wanted if key in self._kept}
        new = {}
        for text, expression in (key for key in wanted if key not in found):
            with suppress(InputError):
                question = read_question(text)
                tree = bind(parse(expression), question.quantities)
                new[text, expression] = Recalled(question, tree, Profile.of(question))
        self._encode(new.values())
        with self._lock:
            self._kept.update((key, one) for key, one in new.items() if one.size() <= self._kept.maxsize)
        return found | new

    def _encode(self, problems: Iterable[Recalled]) -> None:
        network, notation = self._network, self._tokeniser.notation
        fitting, questions, expressions = [], [], []
        for problem in problems:
            with suppress(InputError):
                target = target_tree(problem.tree, problem.question, normalised=self._normalised)
                expression = target_tokens(target, problem.question, notation, network.config.max_steps)
                questions.append(self._tokeniser.tokens(problem.question))
                expressions.append(expression)
                fitting.append(problem)
        for problem, encoded in zip(fitting, encode(network, questions, expressions), strict=True):
            problem.encoded = encoded
