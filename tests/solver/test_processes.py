"""A batch that is shared with other processes."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

import pytest

from mwp_core.retrieval import FixedNeighbours
from mwp_core.solution import Neighbour, SolveOptions
from solver_service.engine import Engine
from tests.support.tiny import tiny_model_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

TEXTS = [
    f"A jar has {12 + n} plums{' and more plums' * (n % 5)}, and 5 go. How many are left?" for n in range(60)
]
TEXTS += ["", "有9个梨，吃了4个。(1)还剩几个？(2)吃的比剩的少几个？"]
MEMORY = FixedNeighbours([Neighbour("z", "A tin has 9 figs, and 4 go. How many are left?", "9-4", 0.9)], "v")


def solving_processes(parent=None):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            is_ours = f"PPid:\t{parent or os.getpid()}\n" in status.read_text()
            if is_ours and b"share_solver" in status.with_name("cmdline").read_bytes():
                found.append(int(status.parent.name))
        except OSError:  # It ended meanwhile.
            pass
    return set(found)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def solve(engine, texts=TEXTS, **options):
    return engine.solve_many(texts, SolveOptions(), MEMORY, **options)


@pytest.fixture
def load(monkeypatch):
    def on(cores):
        monkeypatch.setenv("OMP_NUM_THREADS", str(cores))
        return Engine.load(tiny_model_folder(), "cpu")

    return on


@pytest.fixture
def new_processes():
    before = solving_processes()
    return lambda: solving_processes() - before


def test_another_process_does_a_part_and_gives_the_same_solutions(load, monkeypatch):
    expected, engine = solve(load(1)), load(2)
    engine.warm_up(for_batches=True)
    here, solve_plain = [], engine.solve_plain
    monkeypatch.setattr(
        engine, "solve_plain", lambda texts, *rest: here.extend(texts) or solve_plain(texts, *rest)
    )
    assert solve(engine) == expected
    assert 0 < len(here) < len(TEXTS) - 3


def test_none_starts_for_a_few_problems_or_on_one_core_and_they_end_with_the_engine(load, new_processes):
    single, engine = load(1), load(3)
    solve(single)
    solve(engine, TEXTS[:6])
    assert not new_processes()
    solve(engine)
    until(lambda: len(new_processes()) == 2)
    del engine
    until(lambda: gc.collect() >= 0 and not new_processes())


def test_a_killed_process_loses_no_problem(load, new_processes, caplog):
    expected, engine = solve(load(1)), load(2)
    engine.warm_up(for_batches=True)
    os.kill(new_processes().pop(), signal.SIGKILL)
    assert solve(engine) == solve(engine) == expected
    assert caplog.text.count("process was lost") == 1


def test_every_case_is_observed_in_order_and_a_cancelled_batch_stops(load):
    engine, cases = load(2), []
    engine.warm_up(for_batches=True)
    solve(engine, TEXTS[:60], observe=cases.append)
    assert [case.question.text for case in cases] == TEXTS[:60]
    with pytest.raises(CancelledError):
        solve(engine, cancelled=lambda: True)


def test_a_few_problems_do_not_queue_behind_a_batch(load):
    engine, paused, go_on = load(2), threading.Event(), threading.Event()
    with ThreadPoolExecutor(2) as callers:
        batch = callers.submit(solve, engine, cancelled=lambda: paused.set() or not go_on.wait(120))
        try:
            assert paused.wait(60)
            assert len(callers.submit(solve, engine, TEXTS[:4]).result(60)) == 4
        finally:
            go_on.set()
        assert len(batch.result()) == len(TEXTS)


def test_a_script_with_no_main_guard_runs_once_and_leaves_nothing_when_killed(tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('the working folder must not be imported from')")
    script = tmp_path / "own" / "script.py"
    script.parent.mkdir()
    script.write_text(
        "from solver_service.engine import Engine\n"
        f"engine = Engine.load({str(tiny_model_folder())!r}, 'cpu')\n"
        "engine.warm_up(for_batches=True)\n"
        "print('ready', flush=True)\n"
        "input()\n"
    )
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, script], cwd=tmp_path, env=environment, **pipes) as caller:
        assert caller.stdout.readline() == b"ready\n"
        assert len(solving_processes(caller.pid)) == 1
        caller.kill()
        # Standard error ends only when the other process, which shares it, has ended too.
        assert caller.communicate(timeout=60) == (b"", b"")
