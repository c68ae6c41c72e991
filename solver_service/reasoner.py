"""Questions and neighbours in, candidates out: the beam's, and the neighbours' moved expressions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from mwp_core.errors import InputError
from mwp_core.quantities import Question
from mwp_core.solution import Neighbour
from solver_service.candidates import Analogue, Deliberation, Proposal, Vote, pool
from solver_service.likeness import Likeness, Profile
from solver_service.model.analogy import along, copyable_states
from solver_service.model.arrays import Array
from solver_service.model.inputs import Questions, QuestionTokens
from solver_service.model.search import Hypothesis, beam_search, score_expressions
from solver_service.model.state import Runner, State
from solver_service.moving import Fits, fits_between, move
from solver_service.recalled import Recalled, RecalledCache
from solver_service.stored import StoredModel
from solver_service.targets import target_tokens, target_tree
from solver_service.tokeniser import Tokeniser, given_numbers

# Question tokens times paths in one pass, which bounds the caches. A CPU gains nothing from more.
_CPU_TOKENS_AT_ONCE, _GPU_TOKENS_AT_ONCE = 1_200, 100_000
_CACHE_BYTES = 96 << 20
# A beam this many nats behind the best one almost never wins, and costs as much.
_MARGIN = 6.0
_NOT_SCORED = -50.0


@dataclass(frozen=True)
class Asked:
    question: Question
    tokens: QuestionTokens
    neighbours: Sequence[Neighbour]


class Reasoner:
    def __init__(self, model: StoredModel, network: Runner, *, shortcuts: bool) -> None:
        self._network, self._settings = network, model.settings
        self._notation = model.settings.make_notation()
        self._grammar = self._notation.grammar().for_network(network)
        self._tokeniser = Tokeniser(Tokenizer.from_str(model.pieces), self._notation, model.config.window)
        self._margin = _MARGIN if shortcuts else float("inf")
        self._recalled = RecalledCache(
            network,
            self._tokeniser,
            normalised=model.settings.normalise,
            size=_CACHE_BYTES if shortcuts else 0,
        )

    def ask(self, question: Question, neighbours: Sequence[Neighbour]) -> Asked:
        """Raises LimitError for a question beyond the model's window."""
        return Asked(question, self._tokeniser.tokens(question), neighbours)

    def deliberate(self, asked: Sequence[Asked], beam: int) -> list[Deliberation]:
        done: dict[int, Deliberation] = {}
        with self._network.inferring():
            for places in self._batches(asked):
                done.update(
                    zip(places, self._deliberate([asked[place] for place in places], beam), strict=True)
                )
        return [done[place] for place in range(len(asked))]

    def _batches(self, asked: Sequence[Asked]) -> Iterator[list[int]]:
        batch: list[int] = []
        tokens = 0
        for place in sorted(range(len(asked)), key=lambda place: len(asked[place].tokens.words)):
            batch.append(place)
            tokens += len(asked[place].tokens.words) * (1 + len(asked[place].neighbours))
            if tokens >= (_GPU_TOKENS_AT_ONCE if self._network.on_gpu else _CPU_TOKENS_AT_ONCE):
                yield batch
                batch, tokens = [], 0
        if batch:
            yield batch

    def _deliberate(self, batch: Sequence[Asked], beam: int) -> list[Deliberation]:
        read = self._recalled.read(neighbour for asked in batch for neighbour in asked.neighbours)
        neighbours = [[z for z in asked.neighbours if (z.text, z.expression) in read] for asked in batch]
        recalled = [[read[z.text, z.expression] for z in nearest] for nearest in neighbours]
        # Path 0 has no neighbour. It has weight only when there is none, but always gives a second opinion.
        width = 1 + max(map(len, recalled))
        weights = np.zeros((len(batch), width), dtype=np.float32)
        for shares, nearest in zip(weights, neighbours, strict=True):
            odds = np.exp([(neighbour.score - 1) / self._settings.temperature for neighbour in nearest])
            shares[0], shares[1 : 1 + len(nearest)] = not nearest, odds / odds.sum()
        paths = [[None, *(z.encoded for z in zs), *[None] * (width - 1 - len(zs))] for zs in recalled]
        tokens = [asked.tokens for asked in batch]
        state = along(self._network, self._network.read(Questions.of(tokens, self._network.array)), paths)
        states = copyable_states(state, tokens)

        analogues, votes = [], []
        for row, asked in enumerate(batch):
            compared = self._compare(
                asked.question, states[row], neighbours[row], recalled[row], weights[row, 1:]
            )
            analogues.append(compared[0])
            votes.append(compared[1])
        weights = self._network.array(weights)
        found = beam_search(self._network, self._grammar, state, weights, beam, self._margin)
        moved = self._score_votes(batch, votes, found, state, weights)
        return [
            Deliberation(
                asked.question,
                analogues[row],
                pool([*self._decode(asked.question, found[row]), *moved[row]]),
                float(np.mean(asked.tokens.words == self._tokeniser.unknown)),
            )
            for row, asked in enumerate(batch)
        ]

    def _compare(
        self,
        question: Question,
        states: NDArray[np.float32],
        neighbours: Sequence[Neighbour],
        recalled: Sequence[Recalled],
        weights: Array,
    ) -> tuple[list[Analogue], list[Vote]]:
        profile = Profile.of(question)
        analogues, votes = [], []
        for neighbour, z, weight in zip(neighbours, recalled, weights.tolist(), strict=False):
            analogue = Analogue(
                neighbour,
                weight,
                Likeness.between(profile, z.profile),
                same_wording=z.question.wording == question.wording,
                same_text=z.question.key == question.key,
                log_probability=z.encoded.log_probability if z.encoded else _NOT_SCORED,
            )
            analogues.append(analogue)
            # It takes fitted weights to judge a moved expression, unless this very problem was taught.
            if self._settings.ranking or analogue.same_text:
                fits = fits_between(z.question, z.profile, question, profile, self._roles(z, states))
                votes += [Vote(analogue, one) for one in move(z.tree, z.question, question, fits)]
        return analogues, votes

    def _roles(self, z: Recalled, states: NDArray[np.float32]) -> Fits | None:
        """The cosine of the model's states for each pair of quantities, where a quantity is one token."""
        if z.encoded is None or not self._notation.slots:
            return None
        return (_directions(z.encoded.copyable_states) @ _directions(states).T).astype(np.float64)

    def _decode(self, question: Question, hypotheses: Sequence[Hypothesis]) -> Iterator[Proposal]:
        given = given_numbers(question)
        for hypothesis in hypotheses:
            with suppress(InputError):
                yield Proposal(self._notation.decode(hypothesis.tokens, given), hypothesis)

    def _score_votes(
        self,
        batch: Sequence[Asked],
        votes: Sequence[Sequence[Vote]],
        found: Sequence[Sequence[Hypothesis]],
        state: State,
        weights: Array,
    ) -> list[list[Proposal]]:
        """The model's probability for each moved expression, computed only where the beam has not met it."""
        written = [
            [self._write(vote, asked.question) for vote in cast]
            for asked, cast in zip(batch, votes, strict=True)
        ]
        known = [{hypothesis.tokens: hypothesis for hypothesis in hypotheses} for hypotheses in found]
        missing = [sorted(set(tokens) - {(), *met}) for tokens, met in zip(written, known, strict=True)]
        if any(missing):
            scored = score_expressions(self._network, self._notation.start, state, weights, missing)
            for met, hypotheses in zip(known, scored, strict=True):
                met.update((hypothesis.tokens, hypothesis) for hypothesis in hypotheses)
        too_long = Hypothesis((), _NOT_SCORED, (_NOT_SCORED,) * state.paths)
        return [
            [
                Proposal(vote.move.tree, met.get(one, too_long), vote)
                for vote, one in zip(cast, tokens, strict=True)
            ]
            for cast, tokens, met in zip(votes, written, known, strict=True)
        ]

    def _write(self, vote: Vote, question: Question) -> tuple[int, ...]:
        """The moved expression's tokens; none if it is too long for the model."""
        try:
            target = target_tree(vote.move.tree, question, normalised=self._settings.normalise)
            tokens = target_tokens(target, question, self._notation, self._network.config.max_steps)
        except InputError:
            return ()
        return tuple(tokens[1:].tolist())


def _directions(states: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths: NDArray[np.float32] = np.linalg.norm(states, axis=1, keepdims=True)
    return states / lengths
