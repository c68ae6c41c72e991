"""The training loop."""

import ctypes
import json
import math
import os
import platform
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import torch

from mwp_core.errors import RealmwpError
from solver_service.model.export import Model, load_model
from solver_service.model.runners.in_torch import TorchRunner
from trainer.fitting.batches import Group, epoch_batches
from trainer.fitting.checkpoint import Position, load_checkpoint, save_checkpoint
from trainer.fitting.objective import Objective, counted_tokens
from trainer.fitting.optimisers import Optimisers
from trainer.fitting.prepared import Prepared
from trainer.fitting.processes import ProcessGroup
from trainer.fitting.progress import Progress
from trainer.fitting.recipe import Recipe
from trainer.fitting.validation import validate

INITIAL_MODEL = "initial"
PREPARED = "prepared"
RECIPE = "recipe.json"
CHECKPOINT = "checkpoint.safetensors"
VALIDATION_LOG = "validation.jsonl"

_LARGEST_GRADIENT = 1.0
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def fit(run: Path, recipe: Recipe, processes: ProcessGroup) -> Model:
    """Fit the run's initial model to its prepared data, going on from its checkpoint if there is one."""
    keep_freed_memory()
    # oneDNN keeps a kernel for each of the last 1,024 shapes, with its buffers, and ours seldom come again.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "128")
    fitting = _Fitting(run, recipe, processes)
    with _catching_sigterm() as terminated:
        fitting.go(terminated)
    fitting.model.network.eval()
    trained = {**asdict(recipe), "steps": fitting.position.step, "problems_seen": fitting.position.problems}
    return replace(fitting.model, made_from={**fitting.model.made_from, "recipe": trained})


class _Fitting:
    def __init__(self, run: Path, recipe: Recipe, processes: ProcessGroup) -> None:
        self.run, self.recipe, self.processes = run, recipe, processes
        self.prepared = Prepared.load(run / PREPARED)
        self.model = load_model(run / INITIAL_MODEL, recipe.dropout)
        self.network = self.model.network.to(processes.device).train()
        self.runner = TorchRunner(self.network, bf16=recipe.cpu_bf16 or processes.device.type == "cuda")
        self.optimisers = Optimisers(self.network, recipe, processes)
        self.position = Position()
        if (run / CHECKPOINT).exists():
            self.position = load_checkpoint(run / CHECKPOINT, self.network, self.optimisers.each)
        self.objective = processes.share(Objective(self.runner, recipe.label_smoothing))

    def go(self, terminated: threading.Event) -> None:
        position, recipe = self.position, self.recipe
        batches = self._batches()
        bar = Progress(self._progress(batches), position.problems)
        saved = validated = position.seconds
        started = time.monotonic() - position.seconds
        while (progress := self._progress(batches)) < 1:
            loss = self._step(batches[position.batch], recipe.rate_at(position.step, progress))
            position.problems += sum(map(len, batches[position.batch]))
            position.step += 1
            position.batch += 1
            if position.batch == len(batches):
                position.epoch, position.batch = position.epoch + 1, 0
                batches = self._batches()
            position.seconds, stop = self.processes.largest(time.monotonic() - started, terminated.is_set())
            finished = self._progress(batches) >= 1
            if self.processes.leads:
                bar.update(progress, position.problems, loss)
                if stop or finished or position.seconds - saved >= 60 * recipe.checkpoint_minutes:
                    save_checkpoint(self.run / CHECKPOINT, self.network, self.optimisers.each, position)
                    saved = position.seconds
                if not stop and (finished or position.seconds - validated >= 60 * recipe.validate_minutes):
                    self._validate(bar)
                    validated = time.monotonic() - started
            if stop:
                raise RealmwpError(f"stopped at step {position.step}; the same command goes on from there")

    def _batches(self) -> list[list[Group]]:
        return epoch_batches(
            self.prepared, self.recipe, self.position.epoch, memory=self.model.settings.k > 0
        )

    def _progress(self, batches: Sequence[list[Group]]) -> float:
        by_epochs = (self.position.epoch + self.position.batch / len(batches)) / self.recipe.epochs
        return max(
            by_epochs, self.position.seconds / (60 * self.recipe.minutes) if self.recipe.minutes else 0
        )

    def _step(self, batch: list[Group], rate: float) -> float:
        """The batch's loss per token, as this process's part of it estimates."""
        processes = self.processes
        torch.manual_seed(hash((self.recipe.seed, self.position.step, processes.rank)))
        part = batch[processes.rank :: processes.size]
        with self.runner.precision():
            losses = self.objective(part or batch[:1])
        # DistributedDataParallel takes the mean over processes; one left with no part must still join in.
        loss = losses.sum() * (processes.size if part else 0) / counted_tokens(batch)
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT, foreach=True)
        if not math.isfinite(norm):
            raise RealmwpError(
                f"training diverged at step {self.position.step}; lower the rate and run again"
            )
        self.optimisers.step(rate)
        return float(loss.detach())

    def _validate(self, bar: Progress) -> None:
        notation = self.model.settings.make_notation()
        record: dict[str, object] = asdict(self.position)
        for k in range(1 + (self.model.settings.k > 0)):
            record[f"k={k}"] = accuracies = validate(self.runner, notation, self.prepared, k)
            figures = ", ".join(f"{source} {accuracy:.1%}" for source, accuracy in accuracies.items())
            bar.say(f"step {self.position.step}, validation with k={k}: {figures}")
        with (self.run / VALIDATION_LOG).open("a", encoding="utf-8") as log:
            print(json.dumps(record, ensure_ascii=False), file=log)


@contextmanager
def _catching_sigterm() -> Iterator[threading.Event]:
    """A pre-empted job finishes its step and saves it."""
    terminated = threading.Event()
    previous = signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    try:
        yield terminated
    finally:
        signal.signal(signal.SIGTERM, previous)


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the system, so each step would fault all its activations in again."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
