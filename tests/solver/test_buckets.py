"""The GPU's decoding step, with torch's tracer in the place of CUDA graphs.

Like them it keeps only the operations, reads the tensors that it was recorded on, overwrites its outputs, and
fails on a step that waits for a value.
"""

import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

from solver_service.decode import buckets
from solver_service.model.runners.in_torch import TorchRunner
from solver_service.model.runners.replays import CudaGraphs, Replays
from tests.support.networks import Bench, lively_model


class Tracer:
    def __init__(self):
        self.recordings = self.replays = 0

    def __call__(self, computation, inputs):
        self.recordings += 1
        graph = make_fx(computation)(inputs)
        outputs = graph(inputs)

        def replay():
            self.replays += 1
            for kept, new in zip(outputs, graph(inputs), strict=True):
                if kept is not None:
                    kept.copy_(new)
            return outputs

        return replay


def bench_of(name, record=None, device="cpu", bf16=False):
    model = lively_model(name)
    runner = TorchRunner(copy.deepcopy(model.network).to(device), bf16=bf16)
    runner.on_gpu = True
    if record:
        runner.serve(Replays(record))
    return Bench(model, runner)


def search(bench, places, width=3):
    with bench.network.inferring():
        return bench.search(places, width)


def assert_same(found, expected):
    for own, other in zip(found, expected, strict=True):
        assert own
        assert [one.tokens for one in own] == [one.tokens for one in other]
        for one, same in zip(own, other, strict=True):
            assert one.path_log_probabilities == pytest.approx(same.path_log_probabilities, abs=1e-3)


@pytest.mark.parametrize("name", ["quantity", "as published"])
def test_a_replayed_search_equals_the_eager_one(name):
    tracer = Tracer()
    replayed, eager = bench_of(name, tracer), bench_of(name)
    for places in ([0, 1, 2], [2, 0, 1], [1]):
        assert_same(search(replayed, places), search(eager, places))
    assert tracer.replays > 3 * tracer.recordings > 0


def test_other_problems_of_a_bucket_record_nothing_new():
    tracer = Tracer()
    bench = bench_of("quantity", tracer)
    search(bench, [0])
    search(bench, [1])
    search(bench, [2])
    assert tracer.recordings <= 2  # Expressions of up to 16 tokens, and longer ones.


def test_a_greedy_search_goes_on_from_a_trie():
    def greedy(bench):
        with bench.network.inferring():
            given = [[tuple(expression[1:].tolist())] for expression in bench.expressions]
            return bench.tries(given).greedy([0, 1, 2], floor=-1000).values()

    tracer = Tracer()
    assert_same(greedy(bench_of("as published", tracer)), greedy(bench_of("as published")))
    assert tracer.replays


def test_threads_do_not_read_each_other_s_outputs():
    bench, eager = bench_of("quantity", Tracer()), bench_of("quantity")
    asked = [[0], [1], [2]] * 2
    for places in asked[:3]:
        search(bench, places)
    with ThreadPoolExecutor(3) as pool:
        for places, found in zip(asked, pool.map(lambda one: search(bench, one), asked), strict=True):
            assert_same(found, search(eager, places))


def test_a_large_batch_is_not_recorded(monkeypatch):
    monkeypatch.setattr(buckets, "MOST_PROBLEMS", 0)
    tracer = Tracer()
    assert all(search(bench_of("quantity", tracer), [0, 1]))
    assert not tracer.recordings


@pytest.mark.skipif(not torch.cpu._is_avx512_bf16_supported(), reason="needs a CPU with bf16")
def test_weights_converted_once_give_the_same_search():
    served = bench_of("quantity", lambda computation, inputs: lambda: computation(inputs), bf16=True)
    assert served.network.network.generator.weight.dtype == torch.bfloat16
    [[best, *_]], [[expected, *_]] = search(served, [0]), search(bench_of("quantity", bf16=True), [0])
    assert best.log_probability == pytest.approx(expected.log_probability, abs=0.3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_cuda_graphs_equal_the_eager_search():
    replayed, eager = bench_of("quantity", CudaGraphs(), "cuda"), bench_of("quantity", device="cuda")
    for places in ([0, 1, 2], [2, 0, 1], [1]):
        assert_same(search(replayed, places), search(eager, places))
