"""Solve in this process, with no server."""

import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mwp_core.answers import solved_problem
from mwp_core.errors import InputError, RealmwpError
from mwp_core.fallback import settings
from mwp_core.limits import MAX_BATCH
from mwp_core.solution import Columns, Neighbour, Solution, SolveOptions, where_of
from mwp_core.teaching import ABSENT, column_texts
from mwp_core.text import read_question
from realmwp.advice import Taught, advise, told
from realmwp.locations import SHIPPED_MODEL
from realmwp.memories import forget, open_memory
from solver_service.model.device import index_device

if TYPE_CHECKING:
    from mwp_core.answers.marking import Marking
    from mwp_core.fallback.blocking import BlockingFallback
    from solver_service.engine import Engine


class Solver:
    """A model and a memory: by default, the shipped ones. Safe to share between threads.

    `taught` is a SQLite file or Redis URL for what `remember` and `forget` change. By default that is kept
    in the memory's folder, or in the user's data directory for the starter memory. With `starter`, the
    starter types are recalled beside a `memory` of your own. With `llm`, unsure problems go to that
    language model: docs/fallback.md has its options.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        memory: str | Path | None = None,
        *,
        device: str = "auto",
        taught: str | None = None,
        starter: bool = True,
        llm: str | None = None,
        llm_model: str | None = None,
        learn: bool = False,
        llm_timeout: float = settings.TIMEOUT_SECONDS,
        llm_calls: int = settings.CALLS_IN_FLIGHT,
        llm_budget: int = settings.DAILY_TOKENS,
    ) -> None:
        wanted = settings.llm_settings(llm, llm_model, learn, llm_timeout, llm_calls, llm_budget)
        self._model_folder = Path(model or SHIPPED_MODEL)
        self._device = device
        self._loading = threading.Lock()
        self._loaded: Engine | None = None
        # A model or GPU asked for by name is checked now; the default waits, since teaching needs no model.
        if model or device == "cuda":
            self._engine()
        self._memory = open_memory(
            Path(memory) if memory else None, index_device(device), taught, starter=starter
        )
        self._fallback: BlockingFallback | None = None
        if wanted:
            from mwp_core.fallback import blocking

            self._fallback = blocking.BlockingFallback(
                wanted, partial(self._memory.remember, if_match=ABSENT)
            )

    def _engine(self) -> "Engine":
        with self._loading:
            if self._loaded is None:
                from solver_service.engine import Engine

                self._loaded = Engine.load(self._model_folder, self._device)
            return self._loaded

    def solve(
        self,
        text: str,
        *,
        k: int | None = None,
        beam: int | None = None,
        min_confidence: float | None = None,
        where: Columns | None = None,
    ) -> Solution:
        """A text that cannot be answered gives a `refused` solution, not an exception.

        `where`, such as `{"school": "North", "grade": [3, 4]}`, keeps recall to entries with those columns.
        """
        return self.solve_many([text], k=k, beam=beam, min_confidence=min_confidence, where=where)[0]

    def solve_many(
        self,
        texts: Iterable[str],
        *,
        k: int | None = None,
        beam: int | None = None,
        min_confidence: float | None = None,
        where: Columns | None = None,
    ) -> list[Solution]:
        if isinstance(texts, str):
            raise InputError("solve_many takes a list of problems; use solve for one")
        options, rest = SolveOptions(k, beam, min_confidence, where_of(where)), iter(texts)
        solutions = []
        while batch := list(islice(rest, MAX_BATCH)):
            own = self._engine().solve_many(batch, options, self._memory)
            solutions += self._fallback.improve(batch, own, options.where) if self._fallback else own
        return solutions

    def mark(self, text: str, pupil_answer: str, key: str = "") -> "Marking":
        """By the teacher's `key` if there is one, and else by the solver's own answer."""
        from mwp_core.answers.marking import mark

        return mark(text, pupil_answer, self.solve(text), key)

    def retrieve(self, text: str, k: int = 4, *, where: Columns | None = None) -> list[Neighbour]:
        [neighbours] = self._memory.retrieve_many([text], k, where=where_of(where)).neighbours
        if not neighbours:
            read_question(text)  # Says why, if the cause is that it cannot be read.
        return neighbours

    def remember(
        self,
        text: str,
        expression: str,
        *,
        answer: str = "",
        id: str = "",
        columns: Mapping[str, str | float] | None = None,
        check: bool = True,
    ) -> Taught:
        """Teach a solved problem, replacing any with the same text or id. Returns its id.

        The id's `advice` has the lesson's general form. A `LessonWarning` says if it cannot carry over, or
        if the model is sure of another answer, which `check=False` does not ask. It is taught either way.
        """
        problem = solved_problem(text, expression, answer, id, column_texts(columns))
        untaught = None
        if check:
            with suppress(RealmwpError):  # Teaching needs no model.
                [untaught] = self._engine().solve_many(
                    [text], SolveOptions(), self._memory, exclude_self=True
                )
        return told(self._memory.remember(problem).id, advise(problem, untaught), stacklevel=2)

    def forget(self, id: str) -> bool:
        """False if the memory has no such entry."""
        return forget(self._memory, [id])[0]

    def close(self) -> None:
        if self._fallback:
            self._fallback.close()
        self._memory.close()
        self._loaded = None  # Its processes end with it.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
