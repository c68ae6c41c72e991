"""Runs the torch network: for training, on a GPU, and as the baseline."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from solver_service.model.network import Network
from solver_service.model.runners.replays import Replays
from solver_service.model.runners.runner import Named, Runner, packed, parts, past
from solver_service.model.state import KeyValues, State


class TorchRunner(Runner):
    def __init__(self, network: Network, *, bf16: bool = False) -> None:
        """`bf16` holds only on a device that has instructions for it; emulated, it is slower than fp32."""
        self.network, self.config, self.marks = network, network.config, network.neighbour_mark
        self.device = network.neighbour_mark.device
        self.on_gpu = self.device.type == "cuda"
        self._bf16 = bf16 and (
            torch.cuda.is_bf16_supported(including_emulation=False)
            if self.on_gpu
            else torch.cpu._is_avx512_bf16_supported()
        )

    def serve(self, replays: Replays) -> None:
        """No more training. The weights are converted once, and not at every replay."""
        self.replays = replays
        for module in self.network.modules():
            if self._bf16 and isinstance(module, nn.Linear):
                module.bfloat16()

    def array(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values).to(self.device, non_blocking=True)

    def precision(self) -> torch.autocast:
        # A recording must not point into autocast's cache, which is emptied when this ends.
        return torch.autocast(self.device.type, torch.bfloat16, self._bf16, cache_enabled=not self.replays)

    @contextmanager
    def inferring(self, *, one_core: bool = False) -> Iterator[None]:
        # Not inference_mode, under which autocast converts the weights again at every step.
        with torch.no_grad(), self.precision():
            yield

    def run(self, method: str, given: Named) -> Named:
        return self.network.read(given) if method == "read" else self.network.step(given)

    def as_neighbours(self, solved: State, expression_present: Tensor) -> KeyValues:
        marked = super().as_neighbours(solved, expression_present)  # The marks are fp32 whatever the rest.
        return KeyValues.of([part.to(solved.upper.fixed[0]) for part in marked.fixed], marked.present)

    def relate(self, alone: State, neighbours: KeyValues) -> State:
        if not self.config.question_sees_neighbour:
            return super().relate(alone, neighbours)
        owners = alone.owners(len(neighbours.present) // len(alone.copies))
        present = alone.upper.present[owners]
        given = self.layout("", present, neighbours.mask(present[:, None].expand(-1, present.shape[1], -1)))
        items = packed(alone.items[owners], given["real"])
        out = self.network.reread(given | past(neighbours, self.config.upper), items, beside_z=True)
        return alone._replace(upper=KeyValues.of(parts(out, self.config.upper), present).after(neighbours))
