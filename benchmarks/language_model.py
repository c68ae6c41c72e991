"""A language model that runs on a CPU, beside realmwp: accuracy and time on the same English problems.

python -m benchmarks.language_model SVAMP.json [--count 200] [--name google/flan-t5-base]
"""

import argparse
import random
import re
import statistics
import time
from collections.abc import Callable, Sequence
from fractions import Fraction

import transformers

from mwp_core.answers import read_answer
from mwp_core.expression.values import TOLERANCE
from mwp_core.files import Row, read_rows
from realmwp import Solver

MOST_NEW_TOKENS = 96
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def language_model(name: str) -> Callable[[str], str]:
    """Greedy decoding in fp32 with no examples in the prompt; its answer is the last number it writes."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)

    def answer(text: str) -> str:
        prompt = tokenizer(f"Answer this math word problem. {text}", return_tensors="pt")
        reply = tokenizer.decode(
            model.generate(**prompt, max_new_tokens=MOST_NEW_TOKENS)[0], skip_special_tokens=True
        )
        return str(["", *NUMBER.findall(reply.replace(",", ""))][-1])

    return answer


def describe(answer: Callable[[str], str], rows: Sequence[Row]) -> str:
    answer("What do 2 pens cost at 3 dollars each?")  # Warm up.
    right, seconds = 0, []
    for row in rows:
        started = time.perf_counter()
        value = answer(row.text)
        seconds.append(time.perf_counter() - started)
        right += bool(value) and abs(Fraction(value) - read_answer(row.answer)) <= TOLERANCE
    return f"{right / len(rows):.1%} of {len(rows)} right, median {1000 * statistics.median(seconds):.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--name", default="google/flan-t5-base")
    arguments = parser.parse_args()
    rows = random.Random(0).sample(list(read_rows(arguments.file)), arguments.count)
    with Solver() as solver:
        print("realmwp:", describe(lambda text: solver.solve(text).value, rows))
    print(f"{arguments.name}:", describe(language_model(arguments.name), rows))


if __name__ == "__main__":
    main()
