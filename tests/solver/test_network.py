"""The invariants of the network and its decoding, on random weights, in every notation and runner."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from solver_service.model.arrays import floats_on_host
from solver_service.model.export import torch_network
from solver_service.model.folder import StoredModel
from solver_service.model.inputs import Questions, Steps
from solver_service.model.network import Network
from solver_service.model.runners.in_torch import TorchRunner
from solver_service.model.tokeniser import given_numbers
from tests.support.networks import SETTINGS, Bench, compiled, lively_model


@pytest.fixture(scope="module", params=SETTINGS)
def bench(request, tmp_path_factory):
    model = lively_model(request.param)
    network = (
        compiled(model, tmp_path_factory.mktemp("onnx"))
        if request.param == "onnx"
        else TorchRunner(model.network)
    )
    network.on_gpu = request.param == "padded"  # Takes the branches that a GPU does, on the CPU.
    with network.inferring():
        yield Bench(model, network)


def test_every_distribution_sums_to_one(bench):
    assert bench.forced(bench.begin([0, 1, 2]), bench.expressions).sum(axis=3) == pytest.approx(1, abs=1e-5)


def test_a_question_with_nothing_to_copy_still_sums_to_one(bench):
    state = bench.network.read(Questions.of([bench.wordless], bench.network.array))
    assert bench.forced(state, [bench.expressions[2][:1]]).sum(axis=3) == pytest.approx(1, abs=1e-5)


def test_no_token_sees_a_later_one(bench):
    changed = bench.expressions[0].copy()
    changed[3] = bench.notation.ids["gcd"]
    before, after = (bench.forced(bench.begin([0]), [one]) for one in (bench.expressions[0], changed))
    np.testing.assert_allclose(before[:, :, :3], after[:, :, :3], atol=1e-6)
    assert np.abs(before[:, :, 3:] - after[:, :, 3:]).max() > 1e-3


def test_z_never_sees_x(bench):
    length = len(bench.tokens[1].words) + len(bench.expressions[1])
    seen = []
    for x in (0, 2):
        state = bench.begin([x], neighbours=[1])
        _, state = bench.network.step(state, Steps.causal([bench.expressions[x]], bench.network.array))
        seen.append([floats_on_host(part[:, :, :length]) for part in state.upper.fixed])
    np.testing.assert_array_equal(*seen)


def test_x_sees_z_and_an_empty_path_is_the_inductive_one(bench):
    paths = bench.forced(bench.begin([0]), bench.expressions[:1])[0]
    alone = bench.network.read(Questions.of(bench.tokens[:1], bench.network.array))
    np.testing.assert_allclose(paths[0], bench.forced(alone, bench.expressions[:1])[0, 0], atol=1e-5)
    assert np.abs(paths[1] - paths[0]).max() > 1e-3 < np.abs(paths[1] - paths[2]).max()


def test_cached_steps_equal_one_uncached_pass(bench):
    for place, hypotheses in enumerate(bench.search([0, 1, 2], 4)):
        assert hypotheses
        for hypothesis in hypotheses:
            tokens = np.array([bench.notation.start, *hypothesis.tokens])
            chances = bench.forced(bench.begin([place]), [tokens])[0][
                :, np.arange(len(tokens) - 1), tokens[1:]
            ]
            expected = np.log(0.7 * chances[1] + 0.3 * chances[2]).sum()
            assert hypothesis.log_probability == pytest.approx(expected, abs=1e-3)
            assert hypothesis.path_log_probabilities == pytest.approx(np.log(chances).sum(axis=1), abs=1e-3)


def test_batched_equals_single(bench):
    for place, together in enumerate(bench.search([0, 1, 2], 3)):
        (alone,) = bench.search([place], 3)
        assert [one.tokens for one in together] == [one.tokens for one in alone]


def test_beam_one_equals_greedy(bench):
    grammar, limit = bench.notation.grammar(), bench.network.config.max_steps
    tokens, owed = [grammar.start], 1
    while owed:
        paths = bench.forced(bench.begin([1]), [np.array(tokens)])[0, :, -1]
        fits = (owed + grammar.owes) * grammar.operand_length < limit - len(tokens)
        tokens.append(int(((0.7 * paths[1] + 0.3 * paths[2]) * grammar.follows[tokens[-1]] * fits).argmax()))
        owed += grammar.owes[tokens[-1]]
    assert bench.search([1], 1)[0][0].tokens == tuple(tokens[1:])


def test_scoring_a_trie_equals_the_search(bench):
    found = bench.search([0, 1, 2], 4)
    tries = bench.tries([[one.tokens for one in hypotheses] for hypotheses in found])
    for place, searched in enumerate(found):
        assert [tries.score(place, one.tokens).log_probability for one in searched] == pytest.approx(
            [one.log_probability for one in searched], abs=1e-3
        )


@pytest.mark.parametrize("shared", [(0, 0, 0), (99, 99, 99), (2, 99, 0), (1, 4, 3)])
def test_going_on_from_a_trie_equals_greedy(bench, shared):
    expected = [hypotheses[0] for hypotheses in bench.search([0, 1, 2], 1)]
    given = [
        [tuple(other[1:].tolist()), one.tokens[:count]]
        for one, other, count in zip(expected, bench.expressions, shared, strict=True)
    ]
    tries = bench.tries(given)
    for place, (found,) in tries.greedy([2, 0, 1], floor=-np.inf).items():
        assert found.tokens == expected[place].tokens
        assert found.log_probability == pytest.approx(expected[place].log_probability, abs=1e-3)
        assert found.path_log_probabilities == pytest.approx(expected[place].path_log_probabilities, abs=1e-3)
        assert tries.greedy([place], floor=found.log_probability + 0.01) == {place: []}


def test_the_grammar_lets_only_whole_expressions_out():
    model = lively_model("quantity")
    with (runner := TorchRunner(model.network)).inferring():
        bench = Bench(model, runner)
        found = bench.search([0, 1, 2], 16)
    for question, hypotheses in zip(bench.questions, found, strict=True):
        assert len(hypotheses) == 16
        for one in hypotheses:
            given = given_numbers(question)
            assert bench.notation.encode(bench.notation.decode(one.tokens, given), given) == one.tokens


def all_paths(model, network):
    with network.inferring():
        bench = Bench(model, network)
        return bench.forced(bench.begin([0, 1, 2]), [expression[:4] for expression in bench.expressions])


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-4), (True, 0.08)])
def test_onnx_equals_torch(tmp_path, monkeypatch, int8, tolerance):
    monkeypatch.setattr("solver_service.model.export.SMALLEST_QUANTISED", 4096)
    model = lively_model("quantity")
    model = replace(model, settings=replace(model.settings, int8=int8))
    by_onnx = all_paths(model, compiled(model, tmp_path))
    stored = StoredModel.read(tmp_path / "model")
    assert (stored.weights["layers.0.query.weight"].dtype == np.int8) == int8
    np.testing.assert_allclose(by_onnx, all_paths(model, TorchRunner(torch_network(stored))), atol=tolerance)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("name", ["quantity", "as published"])
def test_cuda_equals_the_cpu(name):
    model = lively_model(name)
    on_gpu = Network(model.network.config).eval()
    on_gpu.load_state_dict(model.network.state_dict())
    on_gpu = TorchRunner(on_gpu.to("cuda"), bf16=True)
    np.testing.assert_allclose(
        all_paths(model, on_gpu), all_paths(model, TorchRunner(model.network)), atol=0.1
    )
    with on_gpu.inferring():
        assert all(Bench(model, on_gpu).search([0, 1, 2], 5))


def test_attention_never_uses_cudnn(monkeypatch):
    allowed, attend = set(), torch.nn.functional.scaled_dot_product_attention

    def spy(*arguments, **options):
        allowed.add(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*arguments, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", spy)
    all_paths(model := lively_model("quantity"), TorchRunner(model.network))
    assert allowed == {False}
