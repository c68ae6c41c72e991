"""Candidate expressions: the neighbours' own, moved onto the question, and those that the network writes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from mwp_core.errors import InputError
from mwp_core.expression import Expression
from solver_service.case import Case
from solver_service.decode.beam import Hypothesis, beam_search
from solver_service.decode.neighbours import NeighbourEncoder
from solver_service.decode.paths import Encoded, with_neighbours
from solver_service.decode.trie import Tokens, Tries
from solver_service.model.folder import StoredModel
from solver_service.model.inputs import Questions
from solver_service.model.notation import OTHER_CONSTANT
from solver_service.model.runners import Runner
from solver_service.model.state import State
from solver_service.model.targets import target_tokens, target_tree
from solver_service.model.tokeniser import Tokeniser, given_numbers
from solver_service.rank.candidates import UNSCORED, candidates_of
from solver_service.rank.checks import check
from solver_service.rank.early_exit import LIKELY, may_exit
from solver_service.transfer.analogues import Analogue, Move, Transfer

_READ_CACHE_BYTES, _ENCODED_CACHE_BYTES = 24 << 20, 72 << 20
# A beam this many nats behind the best one almost never wins, and costs as much.
_MARGIN = 4.0
_USUAL_STEPS = 8
# Log probabilities with no neighbour: of a move that none will save, and of a rule new to the network.
_HOPELESS, _UNFAMILIAR = -8.0, -2.0

Written = dict[Move, Tokens]
"""Each moved expression as the network would write it; empty if that is too long."""
Scored = dict[Tokens, Hypothesis]


class Proposer:
    def __init__(self, model: StoredModel, tokeniser: Tokeniser, network: Runner, *, shortcuts: bool) -> None:
        self._network, self._notation, self._normalised = (
            network,
            tokeniser.notation,
            model.settings.normalise,
        )
        self._host_grammar = self._notation.grammar()
        self._grammar = self._host_grammar.as_arrays(network.array)
        lone = self._notation.ids.get(OTHER_CONSTANT)
        self._cannot_be_told: Tokens = (lone,) if lone else ()
        self._margin = _MARGIN if shortcuts else math.inf
        self._exits_early = shortcuts and bool(model.settings.ranking)
        self._most_attended = model.settings.most_attended * shortcuts
        self._transfer = Transfer(model, tokeniser, _READ_CACHE_BYTES * shortcuts)
        self._encoder = NeighbourEncoder(network, model.settings, _ENCODED_CACHE_BYTES * shortcuts)

    def propose(self, cases: Sequence[Case], beam: int) -> None:
        """Fill in the analogues and the candidates of a group that goes through the network together."""
        for case in cases:
            case.analogues = self._transfer.analogues(case.question, case.tokens, case.neighbours)
        written = [self._write_moves(case) for case in cases]
        alone = self._network.read(Questions.of([case.tokens for case in cases], self._network.array))
        left: dict[int, Scored] = {place: {} for place in range(len(cases))}
        if self._exits_early:
            left = self._try_alone(cases, written, alone)
        if left:
            alone = alone.select(self._network.array(np.array(list(left))))
            doubtful, moves = [cases[place] for place in left], [written[place] for place in left]
            self._search(doubtful, moves, list(left.values()), alone, beam)

    def _try_alone(
        self, cases: Sequence[Case], written: Sequence[Written], alone: State
    ) -> dict[int, Scored]:
        """With no neighbour encoded, which is a fraction of the work. Returns the places still in doubt.

        First the moved expressions are scored, in one pass. Failing those, the search is greedy.
        """
        weights = self._network.array(np.ones((len(cases), 1), dtype=np.float32))
        given = [_to_score(case, moves, {}, paths=1) for case, moves in zip(cases, written, strict=True)]
        tries = Tries(self._network, self._host_grammar, alone, weights, given)
        scored = [{tokens: tries.score(place, tokens) for tokens in row} for place, row in enumerate(given)]

        for place, case in enumerate(cases if self._cannot_be_told else ()):
            case.missing = math.exp(tries.score(place, self._cannot_be_told).log_probability)

        def settles(place: int, found: Sequence[Hypothesis] = ()) -> bool:
            self._gather(cases[place], found, written[place], scored[place], paths=1)
            check(cases[place])
            return may_exit(cases[place])

        doubtful = [place for place in range(len(cases)) if not settles(place)]
        # No other expression can be likely where a moved one holds half of the probability.
        open_ended = [p for p in doubtful if all(one.log_probability <= LIKELY for one in scored[p].values())]
        found = tries.greedy(open_ended, floor=LIKELY)
        return {p: scored[p] for p in doubtful if not (found.get(p) and settles(p, found[p]))}

    def _search(
        self,
        cases: Sequence[Case],
        written: Sequence[Written],
        scored_alone: Sequence[Scored],
        alone: State,
        beam: int,
    ) -> None:
        attended = [self._attended(case) for case in cases]
        encoded = self._encoder.encode([z.recalled for analogues in attended for z in analogues])
        # Path 0 has no neighbour. It has weight only when there is none, but always gives a second opinion.
        width = 1 + max(map(len, attended))
        paths: list[list[Encoded | None]] = [[None] * width for _ in cases]
        shares = np.zeros((len(cases), width), dtype=np.float32)
        for analogues, row, own in zip(attended, paths, shares, strict=True):
            own[0] = not analogues
            for path, analogue in enumerate(analogues, 1):
                z = row[path] = encoded.get(analogue.recalled)
                analogue.path, analogue.familiarity = path, z.log_probability if z else UNSCORED
                own[path] = analogue.weight
            own /= own.sum()
        state = with_neighbours(self._network, alone, paths)
        weights = self._network.array(shares)

        def may_go_on(place: int, alive: int, fed: int) -> bool:
            case = cases[place]
            return case.budget.step(alive, beam, 1 + len(attended[place]), _keys(case) + fed)

        found = beam_search(
            self._network, self._grammar, state, weights, beam, self._margin, may_go_on=may_go_on
        )

        # A moved expression is scored again only where it has a chance, and the beam has not met it.
        scored = [
            _hopeless(moves, before, width) | {hypothesis.tokens: hypothesis for hypothesis in hypotheses}
            for moves, before, hypotheses in zip(written, scored_alone, found, strict=True)
        ]
        unmet = [
            _to_score(case, moves, met, 1 + len(analogues))
            for case, moves, met, analogues in zip(cases, written, scored, attended, strict=True)
        ]
        if any(unmet):
            tries = Tries(self._network, self._host_grammar, state, weights, unmet)
            for place, met in enumerate(scored):
                met.update((tokens, tries.score(place, tokens)) for tokens in unmet[place])
        for place, case in enumerate(cases):
            if not found[place] and case.budget.cut:
                found[place] = self._greedy_alone(alone, place, width)
            case.searched = True
            self._gather(case, found[place], written[place], scored[place], width)

    def _attended(self, case: Case) -> list[Analogue]:
        """The neighbours that the network reads. The others' expressions compete all the same."""
        read = [z for z in case.analogues if z.weight]
        if 0 < (most := self._most_attended) < len(read):
            # The last place goes by subject, since only reading a taught problem shows that its rule is new.
            read[most - 1 :] = [max(read[most - 1 :], key=lambda z: (z.as_many_quantities, z.topic))]
        lengths = [len(z.recalled.tokens.words) + _USUAL_STEPS if z.recalled.tokens else 0 for z in read]
        return read[: case.budget.neighbours_within(lengths)]

    def _greedy_alone(self, alone: State, place: int, paths: int) -> list[Hypothesis]:
        """The cheapest guess, for a problem whose search ran out of work."""
        array = self._network.array
        state, weights = alone.select(array(np.array([place]))), array(np.ones((1, 1), np.float32))
        [found] = beam_search(self._network, self._grammar, state, weights, 1)
        return [_on_every_path(one, paths) for one in found]

    def _gather(
        self,
        case: Case,
        found: Sequence[Hypothesis],
        written: Written,
        scored: Mapping[Tokens, Hypothesis],
        paths: int,
    ) -> None:
        too_long = Hypothesis((), UNSCORED, (UNSCORED,) * paths)
        moved = [(move, scored.get(tokens, too_long)) for move, tokens in written.items()]
        case.candidates = candidates_of([*self._decode(case, found), *moved], case.question)
        case.checked = False

    def _decode(self, case: Case, found: Sequence[Hypothesis]) -> Iterator[tuple[Expression, Hypothesis]]:
        given = given_numbers(case.question)
        for hypothesis in found:
            with suppress(InputError):
                yield self._notation.decode(hypothesis.tokens, given), hypothesis

    def _write_moves(self, case: Case) -> Written:
        tokens: dict[Expression, Tokens] = dict.fromkeys((move.tree for move in case.moves), ())
        for tree in tokens:
            with suppress(InputError):
                target = target_tree(tree, case.question, normalised=self._normalised)
                ids = target_tokens(target, case.question, self._notation, self._network.config.max_steps)
                tokens[tree] = tuple(ids[1:].tolist())
        return {move: tokens[move.tree] for move in case.moves}


def _hopeless(written: Written, alone: Scored, paths: int) -> Scored:
    """Their scores with no neighbour stand. Only a rule that the network lacks can gain much from one."""
    new = {written[move] for move in written if not move.behind and move.analogue.familiarity < _UNFAMILIAR}
    return {
        tokens: _on_every_path(one, paths)
        for tokens, one in alone.items()
        if one.log_probability < _HOPELESS and tokens not in new
    }


def _on_every_path(alone: Hypothesis, paths: int) -> Hypothesis:
    return alone._replace(path_log_probabilities=alone.path_log_probabilities * paths)


def _keys(case: Case) -> int:
    """What an expression token attends to beside the expression: the question, and a neighbour."""
    tokens = [analogue.recalled.tokens for analogue in case.analogues]
    return len(case.tokens.words) + max((len(z.words) for z in tokens if z), default=0)


def _to_score(case: Case, written: Written, met: Mapping[Tokens, Hypothesis], paths: int) -> list[Tokens]:
    wanted = [tokens for tokens in dict.fromkeys(written.values()) if tokens and tokens not in met]
    return case.budget.expressions_within(wanted, paths, _keys(case))
