"""Record a computation once for each shape of its inputs, and then run it again with no Python."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import torch
from cachetools import LRUCache
from torch import Tensor

Computation = Callable[[Sequence[Tensor]], Sequence[Tensor | None]]
"""Gives what each input becomes, or None for one that stays."""
Replay = Callable[[], Sequence[Tensor | None]]
Record = Callable[[Computation, Sequence[Tensor]], Replay]
"""The replay reads these very tensors, and its outputs last only until the next replay of any recording."""

_INPUT_BYTES_KEPT = 1 << 30


class Padded(NamedTuple):
    """`values` at the end of every axis of `shape`, with `fill` before them."""

    values: Tensor
    shape: tuple[int, ...]
    fill: int = 0

    @property
    def part(self) -> tuple[slice, ...]:
        return tuple(
            slice(room - size, None) for room, size in zip(self.shape, self.values.shape, strict=True)
        )


class _Recording(NamedTuple):
    inputs: list[Tensor]
    replay: Replay

    @property
    def size(self) -> int:
        return min(_INPUT_BYTES_KEPT, sum(one.nbytes for one in self.inputs))


class Replays:
    """Thread-safe."""

    def __init__(self, record: Record) -> None:
        self._record, self._lock = record, threading.Lock()
        self._kept: LRUCache[Hashable, _Recording] = LRUCache(_INPUT_BYTES_KEPT, lambda one: one.size)

    def run(self, name: Hashable, computation: Computation, given: Sequence[Padded]) -> list[Tensor]:
        """What each input becomes, less its padding. `name` stands for all else that decides that."""
        key = (name, *((one.shape, one.values.dtype) for one in given))
        with self._lock:
            recording = self._kept.get(key)
            inputs = recording.inputs if recording else [one.values.new_empty(one.shape) for one in given]
            for room, one in zip(inputs, given, strict=True):
                room.fill_(one.fill)[one.part] = one.values
            if recording is None:
                recording = self._kept[key] = _Recording(inputs, self._record(computation, inputs))
            outputs = zip(given, recording.replay(), strict=True)
            return [one.values if new is None else new[one.part].clone() for one, new in outputs]


class CudaGraphs:
    """A `Record`. Its graphs share one pool of working memory, since only one runs at a time."""

    def __init__(self) -> None:
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()

    def __call__(self, computation: Computation, inputs: Sequence[Tensor]) -> Replay:
        # cuBLAS sets itself up on a stream's first use, which cannot be recorded.
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            computation(inputs)
        graph = torch.cuda.CUDAGraph()
        # Other threads go on using the device meanwhile.
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            outputs = computation(inputs)

        def replay() -> Sequence[Tensor | None]:
            graph.replay()
            return outputs

        return replay
