"""Further processes that solve shares of a batch. Half of the work is Python, which threads take in turns.

They are plain subprocesses, since multiprocessing's would import the caller's own script again.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from typing import Any

from mwp_core.solution import Solution
from solver_service.model.folder import StoredModel

MOST_PROCESSES = 7
"""Beside the caller's own. Each holds the model and its caches."""
# Starting takes about as long as solving this many, so a caller with fewer would gain nothing.
_WORTH_STARTING = 48

log = logging.getLogger("realmwp.solver")


class _Process:
    """Runs `solver_service.share_solver`, which ends when its input does, however this process ends."""

    def __init__(self) -> None:
        environment = {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "solver_service.share_solver"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | environment,
            start_new_session=True,  # Ctrl-C is the caller's to handle.
        )
        weakref.finalize(self, _stop, self._process, os.getpid())

    def ask(self, request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)  # noqa: S301 - from our own child


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:
        with suppress(BrokenPipeError), process:
            process.kill()


class Processes:
    """Thread-safe. They start once there has been enough bulk work, and end with this object."""

    def __init__(self, model: StoredModel, count: int) -> None:
        # In a frozen application, `sys.executable` is the application.
        self._model, self._unstarted = model, 0 if hasattr(sys, "frozen") else min(count, MOST_PROCESSES)
        self._idle: list[_Process] = []
        self._problems, self._owner, self._lock = 0, os.getpid(), threading.Lock()

    def expect(self, problems: int) -> None:
        """That many are about to be shared out. It does not wait for any process to be ready."""
        self._problems += problems
        if self._problems >= _WORTH_STARTING:
            self.start()

    def start(self) -> list[threading.Thread]:
        """Each thread ends when its process is ready."""
        with self._lock:
            count, self._unstarted = self._unstarted, 0
            if count:
                self._owner = os.getpid()
        threads = [threading.Thread(target=self._ask, args=(self._model,)) for _ in range(count)]
        for thread in threads:
            thread.start()
        return threads

    def solve(self, *arguments: object) -> list[Solution] | None:
        """`Engine.solve_plain`, or None if no process is free or it failed, and the caller must do it."""
        if os.getpid() != self._owner:  # After a fork, a reply could go to either reader.
            return None
        try:
            process = self._idle.pop()
        except IndexError:
            return None
        solutions: list[Solution] | None = self._ask(arguments, process)
        return solutions

    def _ask(self, request: object, process: _Process | None = None) -> Any:
        try:
            process = process or _Process()
            reply = process.ask(request)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            log.warning("a solving process was lost (%r), so batches take longer", error)
            return None
        self._idle.append(process)
        return reply
