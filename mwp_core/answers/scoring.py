"""Whether a solution of any kind gives a bank's answer."""

from contextlib import suppress
from dataclasses import replace

from mwp_core.answers.checking import gives_answer, is_correct
from mwp_core.answers.marking.comparing import is_right
from mwp_core.answers.marking.keys import read_key
from mwp_core.answers.marking.outcome import Unclear
from mwp_core.answers.marking.statements import folded
from mwp_core.answers.parts import division_in, part_answers
from mwp_core.answers.written import quotient_and_remainder, read_answer
from mwp_core.errors import InputError
from mwp_core.expression import evaluate, parse
from mwp_core.limits import MAX_EXPRESSION_CHARACTERS, MAX_PROBLEM_CHARACTERS
from mwp_core.solution import Solution


def gives_key(text: str, solution: Solution, key: str) -> bool | None:
    """`unsure` or not. None if the `key` cannot be read."""
    if division := quotient_and_remainder(key):
        return _quotient_and_remainder(solution) == division
    answers = part_answers(key)
    if answers and len(answers) == len(solution.parts):
        pairs = zip(solution.parts, answers, strict=True)
        if all(gives_key(part.question, part, answer) for part, answer in pairs):
            return True
    with suppress(InputError):
        read_answer(key)
        if solution.parts and not answers:
            # Banks with room for one answer, such as Ape210K, keep that of the last part.
            return bool(gives_key(solution.parts[-1].question, solution.parts[-1], key))
        if solution.kind == "number":
            return bool(solution.expression) and gives_answer(text, parse(solution.expression), key)
        # Banks write the ratio 2:3 as 2/3, and may give an option's number in place of its label.
        is_number = solution.kind == "choice" or (solution.kind == "ratio" and ":" not in key)
        if is_number and key.strip() != solution.choice and is_correct(text, parse(solution.value), key):
            return not solution.choice.isdigit()
    if len(key) > MAX_EXPRESSION_CHARACTERS:
        return None
    problem, written = folded(text[:MAX_PROBLEM_CHARACTERS]), folded(key)
    try:
        wanted = read_key(written, problem, solution)
    except Unclear:
        return None
    if solution.kind == "number" or solution.status == "refused":
        is_words = wanted.kind == "choice" and not wanted.choice
        return None if is_words or wanted.kind == "number" else False
    with suppress(Unclear):
        return is_right(written, replace(solution, status="solved"), problem)
    return False


def _quotient_and_remainder(solution: Solution) -> tuple[object, ...]:
    """From two parts, or from one division."""
    if solution.parts or not solution.expression:
        return tuple(int(part.value) if part.value.isdigit() else None for part in solution.parts)
    sides = None if solution.expression.startswith("ceil") else division_in(parse(solution.expression))
    return divmod(evaluate(sides[0]), evaluate(sides[1])) if sides else ()
