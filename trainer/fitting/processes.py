"""The processes of one run: a single one, or those that `torchrun` started."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import distributed, nn

from solver_service.model.device import choose_device

# The others wait this long while the leader prepares data or validates.
_PATIENCE = timedelta(hours=12)


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def largest(self, *values: float) -> list[float]:
        """Of each value, over all processes, so that all decide alike."""
        if self.size == 1:
            return list(values)
        shared = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(shared, distributed.ReduceOp.MAX)
        return shared.tolist()

    def owner(self, place: int) -> int:
        """The rank that does one of a list of jobs."""
        return place % self.size

    def take_from_owners(self, tensors: Sequence[torch.Tensor]) -> None:
        for place, tensor in enumerate(tensors if self.size > 1 else ()):
            distributed.broadcast(tensor.detach(), self.owner(place))

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()

    def share(self, module: nn.Module) -> nn.Module:
        if self.size == 1:
            return module
        # Without memory or copying, some weights take no part in the loss.
        return nn.parallel.DistributedDataParallel(module, find_unused_parameters=True)


@contextmanager
def join_process_group(device_name: str) -> Iterator[ProcessGroup]:
    device = torch.device(choose_device(device_name))
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield ProcessGroup(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
