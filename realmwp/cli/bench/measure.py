"""The speed table: the tuned path against its baseline, measured in turn on the same problems."""

import random
import statistics
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, cast

import torch

from mwp_core.errors import InputError
from mwp_core.limits import MAX_BATCH
from mwp_core.solution import Solution, SolveOptions
from mwp_core.text import read_question
from mwp_core.text.screening import bare_arithmetic, screen
from realmwp.cli.bench import processes
from realmwp.cli.bench.paper import paper_seconds
from realmwp.cli.bench.stock import stock_engine
from realmwp.cli.bench.work import CountingNetwork, matrix_rate
from realmwp.memories import open_memory
from retriever_service.memory import Memory
from solver_service.engine import Engine
from solver_service.model.device import choose_device, index_device, usable_cores
from solver_service.model.folder import StoredModel
from solver_service.model.runners import Runner, runner_for

_SINGLES_SHARE = 6
_PAPER_SHARE, _FEWEST_FOR_PAPER = 6, 3
_MOST_ROWS_READ = 20_000
_SAME_TEXT = 1.0


def measure(
    model: Path, memory: Path | None, device: str, texts: Iterable[str] | None, count: int
) -> dict[str, Any]:
    """With no `texts`, the memory's own problems are asked."""
    device = choose_device(device)
    torch.set_num_threads(usable_cores())
    with tempfile.TemporaryDirectory() as scratch:
        # The problems asked are forgotten in a layer of this run's own, so that none retrieves itself.
        taught = str(Path(scratch) / "taught.sqlite")
        with open_memory(memory, index_device(device), taught) as opened:
            asked = _distinct(texts or (problem.text for problem in opened.export()), count)
            nearest = [z for found in opened.retrieve_many(asked, 1).neighbours for z in found]
            opened.forget_many([z.id for z in nearest if z.score == _SAME_TEXT])
            split = max(2, len(asked) // _SINGLES_SHARE)
            singles, bulk = asked[:split], asked[split:]
            figures = _in_process(model, opened, device, singles, bulk)
            flags = [
                "--model",
                str(model),
                "--memory",
                str(opened.folder),
                "--taught",
                taught,
                "--device",
                device,
            ]
        with processes.services(flags) as address:
            miss, hit = processes.miss_and_hit(address, singles)
        with processes.services(flags) as address:
            service_rate = processes.throughput(address, bulk)
        with processes.services(flags) as address:
            loaded = processes.beside_bulk(address, singles, bulk)
        cold_seconds, cold_megabytes = processes.cold_start(["solve", *flags, "--", singles[0]])
    return figures | {
        "service_per_second": service_rate,
        "service_share": service_rate / figures["tuned_per_second"],
        "beside_bulk_ms": loaded and 1000 * loaded,
        "beside_bulk_slowdown": loaded and loaded / miss,
        "cache_miss_ms": 1000 * miss,
        "cache_hit_ms": hit and 1000 * hit,
        "cache_hit_share": hit and hit / miss,
        "cold_start_seconds": cold_seconds,
        "cold_start_megabytes": cold_megabytes,
        "help_seconds": processes.cold_start(["--help"])[0],
        "device": device,
        "cores": usable_cores(),
        "problems": len(asked),
    }


def _distinct(texts: Iterable[str], count: int) -> list[str]:
    """Problems that need the model, each once, in a fixed random order."""
    rows = list(islice(texts, _MOST_ROWS_READ))
    random.Random(0).shuffle(rows)
    by_key: dict[str, str] = {}
    for text in rows:
        with suppress(InputError):
            question = read_question(text)
            if not screen(question) and not bare_arithmetic(question):
                by_key[question.key] = text
        if len(by_key) == count:
            break
    if len(by_key) < _SINGLES_SHARE:
        raise InputError(
            f"the benchmark needs {_SINGLES_SHARE} different problems or more, and has {len(by_key)}"
        )
    return list(by_key.values())


def _in_process(
    model: Path, memory: Memory, device: str, singles: Sequence[str], bulk: Sequence[str]
) -> dict[str, Any]:
    def timed(engine: Engine, texts: Sequence[str]) -> tuple[float, list[Solution]]:
        started, solutions = time.perf_counter(), []
        for start in range(0, len(texts), MAX_BATCH):
            solutions += engine.solve_many(texts[start : start + MAX_BATCH], SolveOptions(), memory)
        return time.perf_counter() - started, solutions

    baseline, tuned = Engine.load(model, device, baseline=True), Engine.load(model, device)
    baseline.warm_up()
    tuned.warm_up()
    slow, quick = zip(*((timed(baseline, [text]), timed(tuned, [text])) for text in singles), strict=True)
    baseline_seconds, tuned_seconds = ([seconds for seconds, _ in side] for side in (slow, quick))

    tuned.warm_up(for_batches=True)
    bulk_seconds, _ = timed(tuned, bulk)
    # Counted in a run of its own, since the timed one is spread over processes.
    stored = StoredModel.read(model)
    counter = CountingNetwork(runner_for(stored, device))
    timed(Engine(stored, cast(Runner, counter)), bulk)
    flops, ceiling = counter.take_flops() / bulk_seconds, matrix_rate(device)

    stock_ms = stock_rate = None
    if device == "cpu" and stored.graphs:
        stock = stock_engine(stored)
        stock.warm_up()
        stock_ms = 1000 * statistics.median(timed(stock, [text])[0] for text in singles)
        stock_rate = len(bulk) / timed(stock, bulk)[0]

    answered = [place for place, (_, (one,)) in enumerate(quick) if one.neighbours]
    answered = answered[: max(_FEWEST_FOR_PAPER, len(singles) // _PAPER_SHARE)]
    paper = list(paper_seconds([singles[p] for p in answered], [quick[p][1][0] for p in answered], device))
    gains = [seconds / tuned_seconds[place] for seconds, place in zip(paper, answered, strict=True)]
    return {
        "baseline_ms": 1000 * statistics.median(baseline_seconds),
        "tuned_ms": 1000 * statistics.median(tuned_seconds),
        "tuned_p95_ms": 1000 * statistics.quantiles(tuned_seconds, n=20, method="inclusive")[-1],
        "latency_speedup": statistics.median(baseline_seconds) / statistics.median(tuned_seconds),
        "baseline_per_second": 1 / statistics.mean(baseline_seconds),
        "tuned_per_second": len(bulk) / bulk_seconds,
        "throughput_speedup": len(bulk) / bulk_seconds * statistics.mean(baseline_seconds),
        "stock_ms": stock_ms,
        "stock_per_second": stock_rate,
        "stock_latency_speedup": stock_ms and stock_ms / 1000 / statistics.median(tuned_seconds),
        "stock_throughput_speedup": stock_rate and len(bulk) / bulk_seconds / stock_rate,
        "tuned_gflops": flops / 1e9,
        "matrix_gflops": ceiling / 1e9,
        "ceiling_share": flops / ceiling,
        "paper_ms": 1000 * statistics.median(paper) if answered else None,
        "paper_speedup": statistics.median(gains) if answered else None,
        "same_values": statistics.mean(
            a.value == b.value for (_, (a,)), (_, (b,)) in zip(slow, quick, strict=True)
        ),
    }
