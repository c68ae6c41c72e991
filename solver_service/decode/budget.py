"""The work that one problem may cost, counted and not timed, so that its answer is the same on any machine.

The unit is one token through one layer's weights.
"""

import ctypes
import platform
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from itertools import pairwise

from solver_service.decode.trie import Tokens
from solver_service.model.config import NetworkConfig

LIMIT = 40_000
"""About twenty times the time of the median problem."""
_KEYS_A_UNIT = 300
"""One token attends to this many keys in that time."""
# Each stage must leave enough for those after it.
_NEIGHBOURS_SHARE, _MOVES_SHARE = 0.25, 0.3


@dataclass
class Budget:
    config: NetworkConfig
    cancelled: Callable[[], bool] = lambda: False
    left: float = LIMIT
    cut: bool = False
    """Something was left undone for want of it."""

    def neighbours_within(self, lengths: list[int]) -> int:
        """Pay for encoding as many neighbours of these lengths as may be, and say how many."""
        return self._within([length * self.config.depth for length in lengths], _NEIGHBOURS_SHARE)

    def expressions_within(self, expressions: list[Tokens], paths: int, keys: int) -> list[Tokens]:
        """Pay for scoring the first of these in a trie, and give those."""
        met: set[Tokens] = set()
        totals = [0.0]
        for tokens in expressions:
            met.update(tokens[:length] for length in range(len(tokens)))
            totals.append(len(met) * (self._weights(paths) + self._attention(paths, keys + len(met))))
        costs = [after - before for before, after in pairwise(totals)]
        return expressions[: self._within(costs, _MOVES_SHARE)]

    def step(self, alive: int, width: int, paths: int, keys: int) -> bool:
        """Pay for a step of the beam search, if another can follow. Finished beams still attend."""
        self._pay(alive * self._weights(paths) + width * self._attention(paths, keys))
        affordable = self.left >= _MOVES_SHARE * LIMIT
        self.cut |= not affordable
        return affordable

    def _pay(self, cost: float) -> None:
        if self.cancelled():
            raise CancelledError
        self.left -= cost

    def _weights(self, paths: int) -> int:
        return self.config.representation_layers + paths * self.config.analogy_layers

    def _attention(self, paths: int, keys: int) -> float:
        return self._weights(paths) * keys / _KEYS_A_UNIT

    def _within(self, costs: Sequence[float], share: float) -> int:
        allowed = share * LIMIT
        for count, cost in enumerate(costs):
            if cost > allowed:
                self.cut = True
                return count
            allowed -= cost
            self._pay(cost)
        return len(costs)


def give_back_memory(spent: Iterable[Budget]) -> None:
    """glibc would keep what an outsized problem has freed."""
    if any(budget.left < LIMIT / 2 for budget in spent) and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
