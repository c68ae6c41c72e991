"""The whole state of a run in one file, replaced atomically."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from mwp_core.errors import ArtifactError
from mwp_core.storage.atomic import put_in_place


@dataclass
class Position:
    step: int = 0
    epoch: int = 0
    batch: int = 0
    """The next one of this epoch."""
    problems: int = 0
    seconds: float = 0.0


def save_checkpoint(
    path: Path, network: nn.Module, optimisers: Sequence[torch.optim.Optimizer], position: Position
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for optimiser in optimisers:
        for index, moments in optimiser.state_dict()["state"].items():
            tensors |= {f"{_owner(optimiser)}/{index}/{name}": tensor for name, tensor in moments.items()}
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, metadata={"position": json.dumps(asdict(position))})
    put_in_place(partial, path)


def load_checkpoint(
    path: Path, network: nn.Module, optimisers: Sequence[torch.optim.Optimizer] = ()
) -> Position:
    """If the recipe has changed which optimisers there are, their moments start afresh."""
    weights: dict[str, torch.Tensor] = {}
    moments: defaultdict[str, dict[int, dict[str, torch.Tensor]]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as stored:
            position = Position(**json.loads(stored.metadata()["position"]))
            for key in stored.keys():  # noqa: SIM118 - not a dict, and not iterable
                owner, *index, name = key.split("/")
                holder = weights if owner == "network" else moments[owner].setdefault(int(index[0]), {})
                holder[name] = stored.get_tensor(key).clone()
    except SafetensorError as error:
        raise ArtifactError(f"the checkpoint {path} is damaged; remove it to start the run again") from error
    network.load_state_dict(weights)
    for optimiser in optimisers if moments.keys() == set(map(_owner, optimisers)) else ():
        groups = optimiser.state_dict()["param_groups"]
        optimiser.load_state_dict({"state": moments[_owner(optimiser)], "param_groups": groups})
    return position


def _owner(optimiser: torch.optim.Optimizer) -> str:
    return "muon" if isinstance(optimiser, torch.optim.Muon) else "optimiser"
