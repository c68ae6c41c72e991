"""What holds whatever the weights: refusals, limits, pooling and recall."""

import json
import re
import shutil
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from mwp_core.errors import ArtifactError, UnavailableError
from mwp_core.expression import parse
from mwp_core.retrieval import FixedNeighbours
from mwp_core.solution import Neighbour, SolveOptions
from mwp_core.text import read_question
from solver_service.decode.beam import Hypothesis
from solver_service.engine import Engine
from solver_service.model.device import choose_device, usable_cores
from solver_service.model.folder import StoredModel
from solver_service.model.runners import runner_for
from solver_service.rank.candidates import candidates_of
from tests.support.tiny import tiny_model_folder

TEXT = "A jar has 12 plums, 30 figs and 5 dates. How many?"


@pytest.fixture(scope="module")
def engine():
    return Engine.load(tiny_model_folder(), "cpu")


def solve(engine, text, *neighbours, **options):
    return engine.solve_many([text], SolveOptions(**options), FixedNeighbours(neighbours, "v"))[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "empty"),
        ("How many apples are left?", "number"),
        ("What is 5/0?", "zero"),
        ("What is 9^(9^9)?", "digits"),
        ("有5个" + "苹" * 2000, "2,?000"),
        (" and ".join(map(str, range(2, 70))) + " apples?", "64"),
        ("有5个" + "苹果" * 300 + "多少？", "window of 384"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_text_is_refused_by_name_and_disturbs_no_other(engine, text, reason):
    first, bad, last = engine.solve_many([TEXT, text, TEXT], SolveOptions(), FixedNeighbours())
    assert (bad.status, bad.answer) == ("refused", "")
    assert re.search(reason, bad.reason)
    assert first == last == engine.solve_many([TEXT], SolveOptions(), FixedNeighbours())[0]


def test_quantities_are_listed_even_when_refused(engine):
    assert [mention.text for mention in solve(engine, "What is 5/0?").quantities] == ["5", "0"]


def test_a_bare_calculation_is_worked_out_exactly(engine):
    solution = solve(engine, "计算：0.1+0.2×3")
    assert (solution.status, solution.answer, solution.value) == ("solved", "0.7", "7/10")


def test_a_problem_in_memory_is_answered_as_it_was_taught(engine):
    solution = solve(engine, TEXT, Neighbour("taught", TEXT, "(5+12)*417", 1.0))
    assert (solution.status, solution.expression) == ("solved", "(5+12)*417")
    assert solution.steps == ["5+12 = 17", "17*417 = 7089"]
    assert [(TEXT[one.start : one.end], one.used) for one in solution.quantities] == [
        ("12", True),
        ("30", False),
        ("5", True),
    ]
    assert (solution.model_version, solution.memory_version) == (engine.version, "v")


def test_the_same_wording_carries_a_constant_that_the_model_lacks(engine):
    taught = Neighbour("taught", "A jar has 7 plums, 8 figs and 9 dates. How many?", "(9+7)*417+8", 0.99)
    other = Neighbour("other", "甲有8个，乙有5个，一共多少个？", "8+5", 0.2)
    solution = solve(engine, TEXT, taught, other)
    assert solution.expression == "(5+12)*417+30"
    assert solution.neighbours[0].weight > 0.9
    assert solve(engine, TEXT, taught, k=0).neighbours == []


def test_a_lesson_that_is_not_understood_gives_a_guess_and_never_a_solved_answer(engine):
    taught = Neighbour("taught", "A jar has 7 plums, 8 figs and 9 dates. How many?", "(9+7)*417", 0.99)
    solution = solve(engine, TEXT, taught, min_confidence=0)
    assert (solution.expression, solution.reason_code) == ("(5+12)*417", "narrow_lesson")
    assert solve(engine, taught.text, taught).status == "solved"


def test_a_neighbour_beyond_the_model_still_helps_and_an_unreadable_one_is_skipped(engine):
    long = Neighbour("long", TEXT, "+".join(["12"] * 40), 1.0)
    solution = solve(engine, TEXT, Neighbour("rubbish", "", "(", 1.0), long)
    assert (solution.value, [neighbour.id for neighbour in solution.neighbours]) == ("480", ["long"])


def test_min_confidence_decides_the_status_but_never_for_a_picture(engine):
    assert [solve(engine, TEXT, min_confidence=p).status for p in (0, 1)] == ["solved", "unsure"]
    picture = solve(engine, "如图，边长是8厘米和5厘米，求阴影面积。", min_confidence=0)
    assert (picture.status, picture.confidence) == ("unsure", 0)
    assert picture.answer


def test_threads_get_the_answers_that_one_would(engine):
    texts = [f"A jar has {count} plums and 5 dates. How many?" for count in range(6, 14)]
    neighbour = Neighbour("n", "甲有8个，乙有5个，一共多少个？", "8+5", 0.2)
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda text: solve(engine, text, neighbour).expression, texts))
    assert together == [solve(engine, text, neighbour).expression for text in texts]


def test_expressions_that_say_the_same_pool_and_those_with_none_are_dropped():
    chances = {"8/0": 0.4, "8-2": 0.25, "8+2": 0.2, "2+8": 0.15}
    proposals = [
        (parse(text), Hypothesis((place,), np.log(chance), (0.0,)))
        for place, (text, chance) in enumerate(chances.items())
    ]
    candidates = candidates_of(
        [*proposals, proposals[1]], read_question("There are 8 cats and 2 dogs. How many?")
    )
    assert [(one.tree, round(np.exp(one.log_probability), 6)) for one in candidates] == [
        (parse("8+2"), 0.35),
        (parse("8-2"), 0.25),
    ]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("8-5", "mod(8,5)", False),
        ("10-9", "floor(10/9)", False),
        ("3*1.5", "1.5+3", False),
        ("10/5", "ceil(10/5)", False),
        ("8*3", "lcm(8,3)", False),
        ("8*(10-3)", "10*8-8*3", True),
        ("8+8", "8*2", True),
    ],
)
def test_expressions_that_agree_only_on_these_numbers_stay_apart(one, other, same):
    question = read_question("Of 8, 5, 10, 9, 3 and 1.5, how many?")
    proposed = [(parse(text), Hypothesis((place,), -1.0, (0.0,))) for place, text in enumerate((one, other))]
    candidates = candidates_of(proposed, question)
    assert (len({candidate.value for candidate in candidates}), len(candidates)) == (1, 2 - same)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no model folder"),
        (
            lambda folder: (folder / "weights.safetensors").write_bytes(b"cut"),
            "weights.safetensors does not match",
        ),
        (lambda folder: (folder / "step.onnx").unlink(), "step.onnx is missing"),
        (lambda folder: (folder / "manifest.json").write_text("[1"), "manifest.json cannot be read"),
        (lambda folder: (folder / "manifest.json").write_text(json.dumps({"format": 3})), "format 3"),
    ],
)
def test_a_missing_damaged_or_newer_model_is_refused_by_name(tmp_path, damage, message):
    folder = shutil.copytree(tiny_model_folder(), tmp_path / "model")
    damage(folder)
    with pytest.raises(ArtifactError, match=message):
        Engine.load(folder)


@pytest.mark.skipif(choose_device("auto") == "cuda", reason="this machine has a GPU")
def test_cuda_without_a_gpu_is_an_error_and_not_a_fallback():
    with pytest.raises(UnavailableError, match="cuda was asked for, but"):
        Engine.load(tiny_model_folder(), "cuda")


def test_a_gpu_that_torch_has_no_kernels_for_is_passed_over_with_the_reason(monkeypatch, caplog):
    import torch

    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nmore")

    monkeypatch.setattr("solver_service.model.device.ctypes", SimpleNamespace(CDLL=lambda _: None))
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert choose_device("auto") == "cpu"
    assert "no kernel image" in caplog.text
    with pytest.raises(UnavailableError, match="no kernel image"):
        choose_device("cuda")


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_threads_follow_the_container_limit(tmp_path, monkeypatch, files, cores):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert usable_cores(tmp_path) == cores


def test_a_quantity_that_stands_several_times_in_a_taught_expression_is_moved_each_time(engine):
    taught = Neighbour("taught", "A jar has 4 plums, 3 figs and 9 dates. How many?", "4*(3+1)+3*(4+1)", 0.99)
    assert solve(engine, TEXT, taught).expression == "12*(30+1)+30*(12+1)"


MANY = "".join(f"小明买了{count}个苹果，" for count in range(11, 61)) + "总共多少个？"


def test_a_problem_past_the_limit_of_work_is_unsure_with_what_there_is(engine):
    neighbours = [
        Neighbour(str(n), MANY.replace("小明", "甲" if n % 2 else "乙"), "11+12", 0.5) for n in range(16)
    ]
    seen = []
    [solution] = engine.solve_many(
        [MANY],
        SolveOptions(k=16, beam=16, min_confidence=0),
        FixedNeighbours(neighbours),
        observe=seen.append,
    )
    assert (solution.status, solution.reason_code) == ("unsure", "work_limit")
    assert solution.expression
    assert seen[0].budget.left > 0


def test_a_cancelled_problem_stops(engine):
    asked = []

    def cancelled():
        asked.append(1)
        return len(asked) > 1

    with pytest.raises(CancelledError):
        engine.solve_many([MANY], SolveOptions(beam=16), FixedNeighbours(), cancelled=cancelled)
    assert len(asked) == 2


def test_the_search_reads_the_nearest_neighbour_and_the_one_on_the_subject(monkeypatch):
    monkeypatch.setattr("solver_service.propose.may_exit", lambda case: False)
    neighbours = [
        Neighbour("nearest", "A jar has 12 plums and 3 figs. How many?", "12+3", 0.9),
        Neighbour("second", "A jar has 9 plums and loses 4. How many?", "9-4", 0.8),
        Neighbour("subject", "Of 7 dates, 8 figs and 9 plums, how many?", "7*8+9", 0.1),
    ]
    model, cases = StoredModel.read(tiny_model_folder()), []
    for most in (2, 0):
        settings = replace(model.settings, most_attended=most)
        engine = Engine(replace(model, settings=settings), runner_for(model, "cpu"))
        [solution] = engine.solve_many(
            [TEXT], SolveOptions(), FixedNeighbours(neighbours), observe=cases.append
        )
        assert [one.id for one in solution.neighbours] == ["nearest", "second", "subject"]
    assert [[one.path for one in case.analogues] for case in cases] == [[1, 0, 2], [1, 2, 3]]
    assert cases[0].analogues[1].moves
