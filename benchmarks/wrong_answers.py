"""How wrong expressions differ from a set's own, by the numbers in them.

python -m benchmarks.wrong_answers WRONG.csv    # as `realmwp evaluate --wrong` writes it
"""

import argparse
import csv
from collections import Counter
from fractions import Fraction
from pathlib import Path

from mwp_core.errors import InputError
from mwp_core.expression import numbers, parse


def numbers_in(cell: str) -> list[Fraction]:
    # A quote keeps a spreadsheet from running the cell as a formula.
    return sorted(number.value for number in numbers(parse(cell.removeprefix("'"))))


def difference(row: dict[str, str]) -> str:
    try:
        wanted, given = numbers_in(row["equation"]), numbers_in(row["expression"])
    except InputError:
        return "no expression to compare"
    if len(given) != len(wanted):
        return "fewer numbers" if len(given) < len(wanted) else "more numbers"
    return "the same numbers, combined another way" if given == wanted else "as many numbers, but others"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    with parser.parse_args().file.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    print(f"{len(rows)} wrong, {sum(row['status'] == 'solved' for row in rows)} of them marked solved")
    for name, count in Counter(map(difference, rows)).most_common():
        print(f"{count:6} {name}")


if __name__ == "__main__":
    main()
