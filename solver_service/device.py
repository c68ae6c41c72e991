"""Where the model computes."""

import torch

from mwp_core.errors import InputError, UnavailableError


def choose_device(name: str) -> torch.device:
    """Only `auto` falls back to the CPU."""
    if name not in ("cpu", "cuda", "auto"):
        raise InputError(f"the device must be cpu, cuda or auto, not {name!r}")
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    if name == "cuda":
        cause = "it finds no GPU with a working driver" if torch.version.cuda else "it is built without CUDA"
        raise UnavailableError(
            f"the device cuda was asked for, but torch {torch.__version__} cannot use it: {cause}"
        )
    return torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bf16 on a GPU that has it; no change elsewhere."""
    enabled = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=enabled)
