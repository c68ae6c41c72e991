"""Checks an expression against a given answer."""

import re
from fractions import Fraction

from mwp_core.answers.asking import read_asking
from mwp_core.answers.forms import asks_for_percent, format_answer
from mwp_core.answers.parts import PART_EXPRESSIONS, part_answers, read_parts, whole_expression
from mwp_core.answers.rounding import requested_rounding
from mwp_core.answers.wanted import asks_for_several, wanted_unknown
from mwp_core.answers.written import answer_values, listed_answers, quotient_and_remainder
from mwp_core.errors import InputError
from mwp_core.expression import Expression, Operation, evaluate, parse, to_text, value_text
from mwp_core.expression.parsing import check_size
from mwp_core.expression.tree import apply
from mwp_core.expression.values import TOLERANCE
from mwp_core.expression.worked.equations import NO_SINGLE_SOLUTION, Roots, likeliest
from mwp_core.expression.worked.solutions import Reading, Worked, read_solution
from mwp_core.problem import Problem
from mwp_core.text import read_question


def is_correct(question_text: str, tree: Expression, gold: str) -> bool:
    """Whether the value, or the answer where the question asks for rounding, is within 1e-4 of `gold`.

    A tree with no value is wrong; a `gold` that cannot be read is an InputError.
    """
    division = quotient_and_remainder(gold)
    wanted = [Fraction(division[0])] if division else answer_values(gold)
    try:
        value = evaluate(tree)
    except InputError:
        return False
    if _agrees(value, wanted):
        return True
    return _asks_to_round(question_text) and _agrees(_shown_value(question_text, tree), wanted)


def gives_answer(question_text: str, tree: Expression, key: str) -> bool:
    """As `is_correct`, against a bank's key: 35 and 35% both answer "what percent"."""
    if is_correct(question_text, tree, key):
        return True
    try:
        if not asks_for_percent(question_text, evaluate(tree)):
            return False
        shown, wanted = _shown_value(question_text, tree), answer_values(key)
    except InputError:
        return False
    return _agrees(shown, wanted) or ("%" not in key and _agrees(shown * 100, wanted))


def solved_problem(
    text: str, equation: str, answer: str = "", id: str = "", columns: dict[str, str] | None = None
) -> Problem:
    """The problem, once its equation is known to have a value and to give its answer; else an InputError."""
    answer, columns = option_named(text, answer.strip()), dict(columns or {})
    if trees := _parts(text, equation, answer, columns):
        expressions = list(map(to_text, trees))
        answer = answer or "; ".join(format_answer("", tree) for tree in trees)
        return Problem(text, expressions[0], answer, id, columns | {PART_EXPRESSIONS: "; ".join(expressions)})
    worked = _worked(text, equation)
    readings = list(worked.readings)
    roots = [Reading(tree) for solution in worked.solutions for tree in solution.values()]
    if len(roots) > 1 and (listed := listed_answers(answer)):
        solution = _solution_giving(worked, listed)
        if len(solution) == 1 or asks_for_several(text):
            columns |= {"all_equations": equation, "all_answers": answer}
        readings = [Reading(_wanted(text, solution, worked))]
        answer = next((one for one in listed if is_correct(text, readings[0].tree, one)), "")
    elif answer:
        _check_one_value(answer)
        readings += roots
    elif worked.is_open:
        readings = [Reading(_wanted(text, _solution_giving(worked, []), worked))]
    if readings[0].unrounded and _asks_to_round(text):
        readings.insert(0, Reading(readings[0].unrounded))
    evaluate(readings[0].tree)
    tree, answer = _matching(text, readings, answer) if answer else (readings[0].tree, "")
    check_size(tree)
    return Problem(text, to_text(tree), answer or format_answer(text, tree), id, columns)


def option_named(text: str, answer: str) -> str:
    """A bank's answer `C` stands for the number in that option, if it has one."""
    if not (label := re.fullmatch(r"[(（]?([A-Ha-h①-⑧])[)）.]?", answer)):
        return answer
    from mwp_core.worksheet.choices import option_value  # The forms themselves write and check answers.

    return option_value(text, label[1]) or answer


def _parts(text: str, equation: str, answer: str, columns: dict[str, str]) -> list[Expression]:
    """An expression for each thing asked; none for a problem with one answer."""
    answers = part_answers(answer)
    if answer and not answers:
        return []
    # An entry that was exported, or passed on to a service, has all but its first part in the column.
    trees = read_parts(whole_expression(Problem(text, equation, answer, "", columns)), answers)
    if trees and not answers:
        from mwp_core.worksheet.unpacking import plain_questions

        # With no answers to count, only the text tells parts from the steps of one solution.
        trees = trees if len(plain_questions(text)) == len(trees) else []
    for tree in trees:
        check_size(tree)
    return trees


def _check_one_value(answer: str) -> None:
    if part_answers(answer) and not quotient_and_remainder(answer):
        try:
            answer_values(answer)
        except InputError as error:
            raise InputError(f"{error}; as parts, the steps do not give each of the answers") from None


def solved_unknowns(text: str, equation: str, answer: str = "") -> dict[str, Expression]:
    """Each unknown's expression by its letter, in the order of the answers if those are listed.

    It is empty for plain arithmetic. An answer that the equations do not give is an InputError.
    """
    worked = _worked(text, equation)
    if not worked.solutions:
        return {}
    listed = listed_answers(answer) or [answer] * bool(answer.strip())
    solution = _solution_giving(worked, listed)
    return {name: tree for one in listed for name, tree in solution.items() if _gives(tree, one)} | solution


def _worked(text: str, equation: str) -> Worked:
    given = {quantity.value for quantity in read_question(text).quantities}
    if not equation.strip():
        raise InputError("the problem has no equation")
    return read_solution(equation, given)


def _solution_giving(worked: Worked, answers: list[str]) -> Roots:
    """With no answers, the only positive one."""
    found = [
        solution
        for solution in worked.solutions
        # Answers to one unknown are its several roots.
        if (any if len(solution) == 1 and answers else all)(
            any(_gives(tree, one) for tree in solution.values()) for one in answers
        )
    ]
    if not found:
        values = ", ".join(value_text(evaluate(tree))[:20] for tree in worked.solutions[0].values())
        raise InputError(f"the equations give {values}, not the answer {'; '.join(answers)[:40]}")
    if not answers and len(likeliest(found)) > 1:
        raise InputError(f"{NO_SINGLE_SOLUTION}; give the answer, which picks one")
    return found[0]


def _wanted(text: str, solution: Roots, worked: Worked) -> Expression:
    values = {letter: evaluate(tree) for letter, tree in solution.items()}
    letter = wanted_unknown(text, values, worked.sides) if len(values) > 1 else min(values)
    if letter is None:
        raise InputError("cannot tell which unknown the question asks for; give only its value as the answer")
    return solution[letter]


def _gives(tree: Expression, answer: str) -> bool:
    return _agrees(evaluate(tree), answer_values(answer))


def _matching(text: str, readings: list[Reading], answer: str) -> tuple[Expression, str]:
    """The tree that gives the answer, and the answer to keep; none if it has to be written anew."""
    if division := quotient_and_remainder(answer):
        return _with_remainder(readings, division, answer), answer
    for reading in readings:
        if is_correct(text, reading.tree, answer):
            return reading.tree, answer
    wanted = answer_values(answer)
    for reading in readings:
        # The working itself rounds, as in 10÷3≈3.33, though the question does not ask it to.
        if reading.stated is not None and _agrees(reading.stated, wanted):
            return reading.tree, ""
    tree = readings[0].tree
    if gives_answer(text, tree, answer):
        return tree, ""
    raise InputError(f"the equation gives {format_answer(text, tree)[:40]}, not the answer {answer[:40]}")


def _with_remainder(readings: list[Reading], division: tuple[int, int], answer: str) -> Expression:
    for reading in readings:
        tree = reading.tree
        if isinstance(tree, Operation) and tree.operator == "floor":
            tree = tree.operands[0]
        if isinstance(tree, Operation) and tree.operator == "/":
            dividend, divisor = map(evaluate, tree.operands)
            if dividend // divisor == division[0] and dividend % divisor == division[1]:
                return apply("floor", tree)
    raise InputError(f"the equation is not a division that gives the answer {answer[:40]}")


def _asks_to_round(question_text: str) -> bool:
    return requested_rounding(read_asking(question_text)) is not None


def _shown_value(question_text: str, tree: Expression) -> Fraction:
    return evaluate(parse(format_answer(question_text, tree)))


def _agrees(value: Fraction, wanted: list[Fraction]) -> bool:
    return any(abs(value - other) <= TOLERANCE for other in wanted)
