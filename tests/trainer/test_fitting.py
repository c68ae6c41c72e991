import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from mwp_core.expression import evaluate, parse
from mwp_core.text import read_question
from solver_service.model.export import load_model, save_model
from solver_service.model.targets import target_tokens
from solver_service.model.tokeniser import Tokeniser
from tests.support.runs import tiny_plan
from tests.support.tiny import tiny_model
from trainer.fitting.batches import epoch_batches
from trainer.fitting.fit import CHECKPOINT, INITIAL_MODEL, PREPARED, RECIPE, VALIDATION_LOG, fit
from trainer.fitting.prepared import Check, Example, Prepared, Source
from trainer.fitting.processes import ProcessGroup
from trainer.presets import PRESETS
from trainer.run import train

CPU = ProcessGroup(torch.device("cpu"))
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
FIT = ["-m", "trainer.fitting", "--device", "cpu"]


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    plan = tiny_plan(tmp_path_factory.mktemp("fitting"), epochs=5, batch=10, checkpoint_minutes=0, rate=1e-3)
    train(plan, "cpu", print, prepare_only=True)
    return plan


@pytest.fixture(scope="module")
def uninterrupted(plan):
    return fit(
        shutil.copytree(plan.out, plan.out.with_name("whole")), plan.preset.recipe, CPU
    ).network.state_dict()


def assert_same_weights(run, expected):
    stored = load_file(run / CHECKPOINT)
    for name, weights in expected.items():
        # A key's bias cannot change attention, so Adam scales up a gradient that is only rounding noise.
        if not name.endswith("key.bias"):
            torch.testing.assert_close(stored[f"network/{name}"], weights, atol=2e-4, rtol=0)


@pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run_resumes_to_the_same_weights(plan, uninterrupted, tmp_path, kill):
    run = shutil.copytree(plan.out, tmp_path / "run")
    with subprocess.Popen([sys.executable, *FIT, run], env=ONE_THREAD) as process:
        while not (run / CHECKPOINT).exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(kill)
    assert process.returncode != 0
    assert not (run / VALIDATION_LOG).exists()
    fit(run, plan.preset.recipe, CPU)
    assert_same_weights(run, uninterrupted)


def fit_in_two_processes(run):
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    loopback = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    environment = ONE_THREAD | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(
        [sys.executable, *torchrun, *loopback, *FIT, run], env=environment, check=True, timeout=300
    )


def test_two_processes_match_one(plan, uninterrupted, tmp_path):
    run = shutil.copytree(plan.out, tmp_path / "run")
    fit_in_two_processes(run)
    assert_same_weights(run, uninterrupted)


def test_two_processes_that_divide_muon_s_work_move_each_matrix_as_one_does(plan, tmp_path):
    recipe = replace(plan.preset.recipe, muon_rate=2.0, epochs=2)
    alone, divided = (shutil.copytree(plan.out, tmp_path / name) for name in ("alone", "divided"))
    expected = fit(alone, recipe, CPU).network.state_dict()
    (divided / RECIPE).write_text(json.dumps(asdict(recipe)))
    fit_in_two_processes(divided)
    initial, stored = load_model(alone / INITIAL_MODEL).network.state_dict(), load_file(divided / CHECKPOINT)
    for name in ("layers.0.expand.weight", "layers.0.contract.weight"):  # One of each process.
        own, other = stored[f"network/{name}"] - initial[name], expected[name] - initial[name]
        assert (own - other).norm() < 0.1 * other.norm()
    assert any(name.startswith("muon/") for name in stored)


def test_a_run_may_take_up_muon_part_way(plan, tmp_path):
    run = shutil.copytree(plan.out, tmp_path / "run")
    first = fit(run, replace(plan.preset.recipe, epochs=1), CPU).made_from["recipe"]["steps"]
    second = fit(run, replace(plan.preset.recipe, epochs=2, muon_rate=2.0), CPU).made_from["recipe"]["steps"]
    assert second == 2 * first


@pytest.mark.skipif(not torch.cpu._is_avx512_bf16_supported(), reason="needs a CPU with bf16")
def test_bf16_on_a_cpu_learns_what_fp32_does(plan, uninterrupted, tmp_path):
    run = shutil.copytree(plan.out, tmp_path / "run")
    initial = load_model(run / INITIAL_MODEL).network.state_dict()
    reduced = fit(run, replace(plan.preset.recipe, cpu_bf16=True), CPU).network.state_dict()
    moves = [
        torch.cat([(weights[name] - initial[name]).flatten() for name in initial])
        for weights in (reduced, uninterrupted)
    ]
    assert moves[0].dtype == torch.float32
    assert not torch.equal(*moves)
    assert torch.cosine_similarity(*moves, dim=0) > 0.95


def test_fitting_needs_only_torch_numpy_and_safetensors(plan, tmp_path):
    absent = ["rich", "gensim", "faiss", "transformers", "tokenizers", "onnx", "onnxruntime", "opencc"]
    script = f"import sys, runpy; sys.modules.update(dict.fromkeys({absent})); "
    script += "runpy.run_module('trainer.fitting', run_name='__main__')"
    run = shutil.copytree(plan.out, tmp_path / "run")
    subprocess.run([sys.executable, "-c", script, run, "--minutes", "0.0001"], env=ONE_THREAD, check=True)
    assert json.loads((run / VALIDATION_LOG).read_text())["step"] == 1


def test_no_problem_is_its_own_neighbour_and_an_epoch_meets_each(plan):
    prepared = Prepared.load(plan.out / PREPARED)
    (source,) = prepared.sources
    for place, example in enumerate(prepared.examples):
        assert len(example.neighbours)
        assert place not in example.neighbours
        assert example.neighbours.max() < source.stop
    batches = epoch_batches(prepared, replace(plan.preset.recipe, hidden_share=0), 0, memory=True)
    met = {id(sample.example) for batch in batches for group in batch for sample in group}
    assert met == set(map(id, prepared.examples[: source.stop]))


def test_the_paper_halves_its_rate_every_five_epochs_after_forty():
    recipe = PRESETS["paper"].recipe
    assert [recipe.rate_at(1, epoch / 80) / recipe.rate for epoch in (39, 41, 44, 46)] == [1, 0.5, 0.5, 0.25]


@pytest.mark.parametrize("settings", [{}, {"as_published": True}], ids=["question read once", "as published"])
def test_tiny_learns_a_rule_that_only_its_neighbour_reveals(tmp_path, settings):
    model, rng = tiny_model(**settings), random.Random(0)
    tokeniser = Tokeniser(Tokenizer.from_str(model.pieces), model.settings.make_notation(), 384)
    examples, checks, training = [], [], 320
    for place in range(training + 80):
        operator, (a, b) = "+-*/"[place // 2 % 4], rng.sample(range(11, 29), 2)
        question, tree = read_question(f"有{a}个，有{b}个？"), parse(f"{a}{operator}{b}")
        expression = target_tokens(tree, question, tokeniser.notation, 64)
        examples.append(
            Example(tokeniser.tokens(question), expression, np.array([place ^ 1]), np.zeros(0, int))
        )
        if place >= training:
            checks.append(Check(place, "rule", [str(a), str(b)], str(evaluate(tree))))
    (tmp_path / PREPARED).mkdir()
    Prepared(examples, [Source("rule", 0, training, 1)], checks, tokeniser.unknown).save(tmp_path / PREPARED)
    save_model(model, tmp_path / INITIAL_MODEL, for_serving=False)
    fit(tmp_path, replace(PRESETS["tiny"].recipe, epochs=12, batch=16, rate=1e-3, hidden_share=0), CPU)
    result = json.loads((tmp_path / VALIDATION_LOG).read_text())
    assert result["k=1"]["rule"] >= 0.95
    assert result["k=0"]["rule"] <= 0.5
