"""What turns gradients into new weights: AdamW, and where the recipe asks, Muon for the layers' matrices."""

from typing import Any

import torch
from torch import nn

from solver_service.model.network import Network
from trainer.fitting.processes import ProcessGroup
from trainer.fitting.recipe import Recipe

_ADAM_BETAS = (0.9, 0.99)
_MUON_MOMENTUM, _NEWTON_SCHULZ_STEPS = 0.9, 5
_NEW_WEIGHTS = ("neighbour_mark", "generator", "generate_gate")


class Optimisers:
    def __init__(self, network: Network, recipe: Recipe, processes: ProcessGroup) -> None:
        new, matrices, other = _by_kind(network)
        self._processes, self._divided = processes, matrices if recipe.muon_rate else []
        groups: list[dict[str, Any]] = [
            {"params": new, "boost": recipe.new_weights_rate, "weight_decay": 0.0},
            {"params": [] if self._divided else matrices, "boost": 1.0, "weight_decay": recipe.weight_decay},
            {"params": other, "boost": 1.0, "weight_decay": 0.0},
        ]
        self.each: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, betas=_ADAM_BETAS, fused=True)]
        if self._divided:
            # Every process keeps every momentum, for the checkpoint. Only a matrix's owner orthogonalises it.
            groups = [
                {
                    "params": [matrix],
                    "boost": recipe.muon_rate,
                    "ns_steps": _NEWTON_SCHULZ_STEPS * (processes.owner(place) == processes.rank),
                }
                for place, matrix in enumerate(matrices)
            ]
            self.each.append(
                torch.optim.Muon(
                    groups,
                    weight_decay=recipe.weight_decay,
                    momentum=_MUON_MOMENTUM,
                    adjust_lr_fn="match_rms_adamw",
                )
            )

    def step(self, rate: float) -> None:
        for optimiser in self.each:
            for group in optimiser.param_groups:
                group["lr"] = rate * group["boost"]
            optimiser.step()
            optimiser.zero_grad()
        self._processes.take_from_owners(self._divided)


def _by_kind(network: Network) -> tuple[list[nn.Parameter], ...]:
    """Those that start from random, the layers' matrices, and the rest."""
    kinds: tuple[list[nn.Parameter], ...] = ([], [], [])
    for name, weights in network.named_parameters():
        is_matrix = name.startswith("layers") and weights.dim() == 2
        kinds[0 if name.startswith(_NEW_WEIGHTS) else 1 if is_matrix else 2].append(weights)
    return kinds
