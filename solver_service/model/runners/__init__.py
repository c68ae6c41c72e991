"""What runs a stored model's network: ONNX Runtime on a CPU, and otherwise torch."""

import importlib.util

from mwp_core.errors import UnavailableError
from solver_service.model.device import usable_cores
from solver_service.model.folder import StoredModel
from solver_service.model.runners.runner import Runner

__all__ = ["Runner", "runner_for"]


def runner_for(model: StoredModel, device: str, *, baseline: bool = False) -> Runner:
    """The `baseline` is eager torch in fp32: the reference for the others' speed and answers."""
    if device == "cpu" and model.graphs and not baseline:
        from solver_service.model.runners.in_onnx import OnnxRunner  # Fitting has no ONNX Runtime.

        return OnnxRunner(model, usable_cores())
    if not importlib.util.find_spec("torch"):
        raise UnavailableError("running this model in this way needs torch; `pip install '.[gpu]'` adds it")
    from solver_service.model.export import torch_network
    from solver_service.model.runners.in_torch import TorchRunner
    from solver_service.model.runners.replays import CudaGraphs, Replays

    tuned = device == "cuda" and not baseline
    runner = TorchRunner(torch_network(model).to(device), bf16=tuned)
    if tuned:
        runner.serve(Replays(CudaGraphs()))
    return runner
