"""How often an answer is written in the same form as a file's own, given the file's equation.

python -m benchmarks.answer_forms FILE
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from mwp_core.answers import asks_for_count, format_answer, read_answer
from mwp_core.errors import InputError
from mwp_core.expression import parse
from mwp_core.files import read_rows


def form_of(answer: str) -> str:
    """A mixed number counts as a fraction."""
    if "%" in answer:
        return "percent"
    if "/" in answer:
        return "fraction"
    return "decimal" if re.search(r"\.\d*[1-9]", answer) else "integer"


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="solved problems, in any format that realmwp reads")
    rows = 0
    forms: Counter[tuple[str, str]] = Counter()
    counts_are_whole: list[bool] = []
    for row in read_rows(parser.parse_args().file):
        rows += 1
        try:
            problem = row.problem()
            value = read_answer(problem.answer)
        except InputError:
            continue
        forms[form_of(problem.answer), form_of(format_answer(problem.text, parse(problem.expression)))] += 1
        if asks_for_count(problem.text):
            counts_are_whole.append(value.denominator == 1)

    print(f"usable rows: {share(forms.total(), rows)}")
    for name, wanted in (
        ("non-integer", {"decimal", "fraction", "percent"}),
        *((form, {form}) for form in ("decimal", "fraction", "percent", "integer")),
    ):
        total = sum(count for (gold, _), count in forms.items() if gold in wanted)
        print(f"same form, {name} answers: {share(sum(forms[form, form] for form in wanted), total)}")
    print(f"whole answers where a count is asked for: {share(sum(counts_are_whole), len(counts_are_whole))}")


if __name__ == "__main__":
    main()
