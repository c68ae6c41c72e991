"""Runs the forms of a batch side by side, so that each round of plain questions is one batch too."""

import re
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from mwp_core.errors import LimitError
from mwp_core.limits import MAX_BATCH, MAX_PLAIN_QUESTIONS
from mwp_core.retrieval import Recall
from mwp_core.solution import Neighbour, Solution
from mwp_core.text import read_question
from mwp_core.text.characters import HAS_HAN
from mwp_core.worksheet.mentions import with_mentions_in
from mwp_core.worksheet.prose import WHETHER, last_ask, tidy
from mwp_core.worksheet.stored import for_question, plain_entries, same_wording, stored_parts
from mwp_core.worksheet.unpacking import as_it_stands, solve, together

SolvePlain = Callable[[list[str], list[list[Neighbour]]], list[Solution]]
Spread = Callable[[Callable[[list[str]], list[Solution]], Sequence[str]], list[Solution]]
"""Runs the work on the texts, in as many shares and threads as it likes, and keeps their order."""


class _Asked(NamedTuple):
    question: str
    taught: list[Neighbour]
    """The plain questions of an entry that is worded like the page."""


def answer_as_asked(
    texts: Sequence[str],
    recall: Callable[[list[str]], Recall],
    solve_plain: SolvePlain,
    least_solved: Callable[[str], float],
    spread: Spread = lambda work, texts: work(list(texts)),
) -> list[Solution]:
    """`solve_plain` answers questions that ask for one number, given each one's neighbours.

    `least_solved` gives the confidence that `solved` takes in a language.
    """
    recalled: dict[str, list[Neighbour]] = {}
    version = ""

    def neighbours_of(questions: list[str]) -> list[list[Neighbour]]:
        nonlocal version
        new = iter([one for one in dict.fromkeys(questions) if one not in recalled])
        while batch := list(islice(new, MAX_BATCH)):
            found = recall(batch)
            recalled.update(zip(batch, found.neighbours, strict=True))
            version = found.memory_version
        return [recalled[one] for one in questions]

    def answer(share: list[str]) -> list[Solution]:
        rounds = together(
            [
                _page(text, recalled[text], least_solved("zh" if HAS_HAN.search(text) else "en"))
                for text in share
            ]
        )
        solutions: list[Solution] | None = None
        while True:
            try:
                questions = next(rounds) if solutions is None else rounds.send(solutions)
            except StopIteration as finished:
                return list(finished.value)
            solutions = []
            for start in range(0, len(questions), MAX_BATCH):
                batch = questions[start : start + MAX_BATCH]
                plain = [one.question for one in batch]
                found = zip(batch, neighbours_of(plain), strict=True)
                solutions += solve_plain(
                    plain, [for_question(one.question, near, one.taught) for one, near in found]
                )

    neighbours_of(list(texts))  # In one search, however they are shared out.
    return [replace(one, memory_version=version) for one in spread(answer, texts)]


def _page(
    text: str, neighbours: list[Neighbour], least: float
) -> Generator[list[_Asked], list[Solution], Solution]:
    """One text of the batch. Whatever is wrong with it is its own refusal."""
    solving, taught = solve(text, least), []
    if entry := same_wording(text, neighbours):
        taught = plain_entries(entry)
        if not taught and read_question(entry.text).key == read_question(text).key:
            if stored := stored_parts(entry):
                return with_mentions_in(text, stored)
            if not re.search(WHETHER, last_ask(tidy(text))[1]):
                solving = as_it_stands(text)
    asked = 0
    try:
        questions = next(solving)
        while (asked := asked + len(questions)) <= MAX_PLAIN_QUESTIONS:
            questions = solving.send((yield [_Asked(one, taught) for one in questions]))
    except StopIteration as finished:
        solution: Solution = finished.value
        return solution
    reason = f"a problem may unpack into at most {MAX_PLAIN_QUESTIONS} plain questions; split it up"
    return Solution("refused", reason=reason, reason_code=LimitError.reason_code)
