"""Given expressions, fed to the network in one pass in which a shared prefix stands once.

Shapes: B problems, P paths, T nodes, O outputs.
"""

import math
from collections.abc import Sequence

import numpy as np

from solver_service.decode.beam import Hypothesis, search_from
from solver_service.decode.step import SMALLEST_PROBABILITY, Beams, expectation
from solver_service.model.arrays import Array, floats_on_host
from solver_service.model.grammar import Grammar
from solver_service.model.inputs import Steps, pad, presence
from solver_service.model.runners import Runner
from solver_service.model.state import State

Tokens = tuple[int, ...]


class Tries:
    def __init__(
        self,
        network: Runner,
        grammar: Grammar,
        state: State,
        weights: Array,
        given: Sequence[Sequence[Tokens]],
    ) -> None:
        """`given[b]` are the expressions for problem b. `grammar` is in numpy, whatever the network."""
        self._network, self._grammar, self._weights = network, grammar, weights
        self._tries = tries = [_prefixes(expressions) for expressions in given]
        tokens = [np.array([prefix[-1] if prefix else grammar.start for prefix in trie]) for trie in tries]
        positions = [np.array([len(prefix) for prefix in trie]) for trie in tries]
        longest = max(map(len, tries))
        self._sees = np.zeros((len(tries), longest, longest), dtype=bool)
        for row, trie in zip(self._sees, tries, strict=True):
            for prefix, node in trie.items():
                row[node] = row[trie[prefix[:-1]]]
                row[node, node] = True
        steps = Steps(*map(network.array, (pad(tokens), pad(positions), presence(tokens), self._sees)))
        probabilities, self._state = network.step(state, steps)
        self._by_path = floats_on_host(probabilities)  # (B, P, T, O)
        self._mixed = floats_on_host(expectation(probabilities, weights))  # (B, T, O)

    def score(self, problem: int, tokens: Tokens) -> Hypothesis:
        """For one of the problem's expressions, or any that leaves them only with its last token."""
        at = [self._tries[problem][tokens[:place]] for place in range(len(tokens))], list(tokens)
        chances = np.vstack([self._mixed[problem][at], self._by_path[problem][:, *at]])  # (1 + P, tokens)
        together, *paths = np.log(chances.clip(min=SMALLEST_PROBABILITY)).sum(axis=1).tolist()
        return Hypothesis(tokens, together, tuple(paths))

    def greedy(self, problems: Sequence[int], floor: float) -> dict[int, list[Hypothesis]]:
        """What a beam of 1 finds above `floor`. The network runs only from where that leaves the trie."""
        found: dict[int, list[Hypothesis]] = {problem: [] for problem in problems}
        unfinished: dict[int, Hypothesis] = {}
        for problem in problems:
            begun = self._follow(problem)
            if begun is None or begun.log_probability < floor:
                continue
            if self._owed(begun.tokens):
                unfinished[problem] = begun
            else:
                found[problem] = [begun]
        if unfinished:
            network, rows = self._network, self._network.array(np.array(list(unfinished)))
            state, grammar = self._state.select(rows), self._grammar.as_arrays(network.array)
            beams = self._as_beams(unfinished)
            ended = search_from(network, grammar, state, self._weights[rows], beams, math.inf, floor)
            found.update(zip(unfinished, ended, strict=True))
        return found

    def _owed(self, tokens: Tokens) -> int:
        return 1 + int(self._grammar.owes[list(tokens)].sum())

    def _follow(self, problem: int) -> Hypothesis | None:
        """The likeliest token at each node, until the expression is whole or off the trie."""
        grammar, trie = self._grammar, self._tries[problem]
        tokens: Tokens = ()
        while tokens in trie and (owed := self._owed(tokens)):
            last, room = (
                tokens[-1] if tokens else grammar.start,
                self._network.config.max_steps - len(tokens) - 2,
            )
            chances = self._mixed[problem, trie[tokens]] * grammar.allows(last, owed + grammar.owes, room)
            if not chances.any():
                return None
            tokens += (int(chances.argmax()),)
        return self.score(problem, tokens)

    def _as_beams(self, begun: dict[int, Hypothesis]) -> Beams:
        longest = max(len(one.tokens) for one in begun.values())
        rows = [
            (
                (self._grammar.start,) * (1 + longest - len(one.tokens)) + one.tokens,
                np.float32(one.log_probability),
                np.array(one.path_log_probabilities, dtype=np.float32),
                self._owed(one.tokens),
                self._sees[problem, self._tries[problem][one.tokens[:-1]]],
            )
            for problem, one in begun.items()
        ]
        return Beams(*(self._network.array(np.array(column)[:, None]) for column in zip(*rows, strict=True)))


def _prefixes(expressions: Sequence[Tokens]) -> dict[Tokens, int]:
    """A node number for every proper prefix, parents first."""
    nodes: dict[Tokens, int] = {(): 0}
    for expression in expressions:
        for length in range(1, len(expression)):
            nodes.setdefault(expression[:length], len(nodes))
    return nodes
