"""From texts to solutions. The embedded command and the solver service both run this."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tokenizers import Tokenizer

from mwp_core.answers.showing import refusal, worked_out
from mwp_core.errors import InputError
from mwp_core.expression import parse
from mwp_core.fallback.learned import credited
from mwp_core.retrieval import FixedNeighbours, Retriever
from mwp_core.solution import Neighbour, Solution, SolveOptions
from mwp_core.text import read_question
from mwp_core.text.screening import bare_arithmetic, screen
from mwp_core.units.common import in_common_units
from mwp_core.worksheet import answer_as_asked
from solver_service.case import Case
from solver_service.decode.budget import Budget, give_back_memory
from solver_service.explain import explain
from solver_service.model.device import choose_device
from solver_service.model.folder import StoredModel
from solver_service.model.runners import Runner, runner_for
from solver_service.model.tokeniser import Tokeniser
from solver_service.processes import Processes
from solver_service.propose import Proposer
from solver_service.rank.checks import check
from solver_service.rank.judge import rank
from solver_service.workers import Workers

_WARM_UP = ("甲有九个球，用去4个，还剩多少个？", "A bag holds nine balls and 4 roll out. How many are left?")
_WARM_UP_NEIGHBOUR = Neighbour("", "甲有8个球，乙有5个球，一共有多少个球？", "8+5", 1.0)


class Engine:
    """Thread-safe."""

    def __init__(
        self, model: StoredModel, network: Runner, *, shortcuts: bool = True, processes: int = 0
    ) -> None:
        """Without `shortcuts`, nothing is cached, pruned or skipped. Further `processes` share in batches."""
        self.version = model.manifest.version
        self._settings = settings = model.settings
        self.defaults = SolveOptions(settings.k, settings.beam, settings.min_confidence)
        pieces = Tokenizer.from_str(model.pieces)
        self._tokeniser = Tokeniser(pieces, settings.make_notation(), model.config.window)
        self._proposer = Proposer(model, self._tokeniser, network, shortcuts=shortcuts)
        self._workers = Workers(network, Processes(model, processes))
        self._config = model.config

    @classmethod
    def load(cls, folder: Path, device: str = "auto", *, baseline: bool = False) -> "Engine":
        """The `baseline` is the same weights in eager fp32 torch, with no shortcuts."""
        device, model = choose_device(device), StoredModel.read(Path(folder))
        network = runner_for(model, device, baseline=baseline)
        return cls(model, network, shortcuts=not baseline, processes=network.workers - 1)

    def solve_many(
        self,
        texts: Sequence[str],
        options: SolveOptions,
        retriever: Retriever,
        *,
        exclude_self: bool = False,
        observe: Callable[[Case], object] | None = None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> list[Solution]:
        """The method. A text that cannot be answered is refused, and disturbs no other.

        `observe` is shown each question that went to the network, with its ranked candidates. Once
        `cancelled` is true, the work stops with CancelledError.
        """
        settings = self._settings
        k = settings.k if options.k is None else options.k
        observed: list[Case] = []

        def solve(questions: list[str], neighbours: list[list[Neighbour]]) -> list[Solution]:
            if not observe and (
                solutions := self._workers.elsewhere(cancelled, questions, neighbours, options)
            ):
                return solutions
            return self.solve_plain(questions, neighbours, options, cancelled, observed.extend)

        recall = partial(retriever.retrieve_many, k=k, exclude_self=exclude_self, where=options.where)
        least = settings.least_solved if (asked := options.min_confidence) is None else lambda _: asked
        solutions = answer_as_asked(texts, recall, solve, least, self._workers.spread)
        if observe:
            places = {text: place for place, text in enumerate(texts)}
            for case in sorted(observed, key=lambda case: places.get(case.question.text, len(texts))):
                observe(case)
        return [replace(credited(one), model_version=self.version) for one in solutions]

    def solve_plain(
        self,
        questions: list[str],
        neighbours: list[list[Neighbour]],
        options: SolveOptions,
        cancelled: Callable[[], bool] = lambda: False,
        observe: Callable[[list[Case]], object] = lambda _: None,
    ) -> list[Solution]:
        """Questions that each ask for one number, with their neighbours."""
        read = [self._read(*asked, cancelled) for asked in zip(questions, neighbours, strict=True)]
        cases = [one for one in read if isinstance(one, Case)]
        for group in self._workers.groups(cases):
            self._proposer.propose(group, options.beam or self._settings.beam)
        for case in cases:
            check(case)
            rank(case, self._settings)
        observe(cases)
        give_back_memory(case.budget for case in cases)
        return [explain(one, self._settings, options) if isinstance(one, Case) else one for one in read]

    def warm_up(self, *, for_batches: bool = False) -> None:
        """Pay for lazy imports and first allocations now, and not on a caller's time."""
        self.solve_many(_WARM_UP, SolveOptions(), FixedNeighbours([_WARM_UP_NEIGHBOUR]))
        for starting in self._workers.processes.start() if for_batches else ():
            starting.join()

    def _read(self, text: str, neighbours: list[Neighbour], cancelled: Callable[[], bool]) -> Case | Solution:
        """What to ask the network, or the solution if the text alone settles it."""
        question = None
        try:
            question = read_question(text)
            if (objection := screen(question)) and objection.fatal:
                return refusal(objection.code, objection.reason, question)
            if calculation := bare_arithmetic(question):
                return worked_out(question, parse(calculation))
            tokens = self._tokeniser.tokens(question, in_common_units(question))
            unknown_share = float((tokens.words == self._tokeniser.unknown).mean())
            budget = Budget(self._config, cancelled)
            return Case(question, tokens, budget, objection, unknown_share, neighbours)
        except InputError as error:
            return refusal(error.reason_code, str(error), question)
