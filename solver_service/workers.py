"""Spread a batch over the cores, in shares of like length."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import Context, ContextVar, copy_context
from itertools import chain
from typing import TypeVar

from mwp_core.solution import Solution
from solver_service.case import Case
from solver_service.model.runners import Runner
from solver_service.processes import MOST_PROCESSES, Processes

_Item = TypeVar("_Item")

# Question tokens in one pass. This bounds the caches, and on a CPU more is slower.
_CPU_TOKENS_AT_ONCE, _GPU_TOKENS_AT_ONCE = 300, 20_000
_BYTES_A_TOKEN = 4
_USUAL_NEIGHBOURS = 4

_one_of_several = ContextVar("one_of_several", default=False)


class Workers:
    def __init__(self, network: Runner, processes: Processes) -> None:
        self._network, self.processes = network, processes
        self._tokens = _GPU_TOKENS_AT_ONCE if network.on_gpu else _CPU_TOKENS_AT_ONCE

    def spread(self, work: Callable[[list[str]], list[Solution]], texts: Sequence[str]) -> list[Solution]:
        """One share spreads its products over the cores. Several take a core each, which wastes far less.

        A share does its own reading too, so that its Python runs while another's network does.
        """
        workers = min(self._network.workers, 1 + MOST_PROCESSES)
        costs = {at: len(text.encode(errors="replace")) / _BYTES_A_TOKEN for at, text in enumerate(texts)}
        shares = list(_bundles(costs, min(self._tokens, sum(costs.values()) / workers)))
        side_by_side = len(shares) > 1 and workers > 1

        def run(share: list[int]) -> list[Solution]:
            with self._network.inferring(one_core=side_by_side):
                return work([texts[at] for at in share])

        if side_by_side:
            self.processes.expect(len(texts))
            contexts = [copy_context() for _ in shares]
            for context in contexts:
                context.run(_one_of_several.set, True)
            # Threads of this call's own, or a few problems would queue behind another caller's batch.
            # The spare one keeps the cores busy while a process waits for its next share.
            with ThreadPoolExecutor(workers + 1, "decoding") as pool:
                solutions = list(pool.map(Context.run, contexts, [run] * len(shares), shares))
        else:
            solutions = list(map(run, shares))
        solved = dict(zip(chain(*shares), chain(*solutions), strict=True))
        return [solved[at] for at in costs]

    def elsewhere(self, cancelled: Callable[[], bool], *arguments: object) -> list[Solution] | None:
        """From another process, if this thread has one of several shares and a process is free."""
        if not _one_of_several.get():
            return None
        if cancelled():
            raise CancelledError
        return self.processes.solve(*arguments)

    def groups(self, cases: Sequence[Case]) -> Iterator[list[Case]]:
        """A share is one group, unless its pages unpack into many questions or have many neighbours."""
        costs = {
            one: len(one.tokens.words) * max(1, len(one.neighbours) / _USUAL_NEIGHBOURS) for one in cases
        }
        return _bundles(costs, 1.5 * self._tokens)


def _bundles(costs: Mapping[_Item, float], enough: float) -> Iterator[list[_Item]]:
    """The dearest first, so that the last to finish are the quickest."""
    bundle: list[_Item] = []
    cost = 0.0
    for item in sorted(costs, key=lambda item: -costs[item]):
        if bundle and cost + costs[item] / 2 > enough:
            yield bundle
            bundle, cost = [], 0.0
        bundle.append(item)
        cost += costs[item]
    if bundle:
        yield bundle
