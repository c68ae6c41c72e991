"""The other end of `processes.py`: reads a model and then shares of batches, and writes their solutions."""

import os
import pickle
import sys
from contextlib import suppress

from solver_service.engine import Engine
from solver_service.model.runners import runner_for


def main() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get among the replies.
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), replies:  # The caller has ended.
        model = pickle.load(requests)  # noqa: S301 - from our own parent
        engine = Engine(model, runner_for(model, "cpu"))
        engine.warm_up()
        solutions = None
        while True:
            pickle.dump(solutions, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
            arguments, solutions = pickle.load(requests), None  # noqa: S301
            # The caller then solves the share itself, and meets the error where it can be reported.
            with suppress(Exception):
                solutions = engine.solve_plain(*arguments)


if __name__ == "__main__":
    main()
