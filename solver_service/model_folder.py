"""A trained model on disk. Reading and writing it needs only torch and safetensors."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from mwp_core.artifacts import Manifest, read_manifest, staged_folder, write_manifest
from solver_service.model.config import NetworkConfig
from solver_service.model.network import Network
from solver_service.notation import Notation, make_notation

SETTINGS_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
PIECES_FILE = "tokenizer.json"
SCALE_SUFFIX = ".scale"
# Smaller tensors save little, and include the ones most sensitive to rounding.
SMALLEST_QUANTISED = 100_000


@dataclass(frozen=True)
class ModelSettings:
    notation: str
    constants: list[str]
    normalise: bool
    """Whether the model was trained on normalised expressions."""
    k: int
    beam: int
    temperature: float
    """Of Eq. 1's softmax over the neighbours' scores; a large one weighs them equally."""
    int8: bool
    min_confidence: float = 0.8
    ranking: dict[str, float] = field(default_factory=dict)
    """Fitted weights that choose among candidates; without them the likeliest wins."""
    calibration: dict[str, float] = field(default_factory=dict)
    """Fitted weights that give the confidence; without them it is the raw probability."""

    def make_notation(self) -> Notation:
        return make_notation(self.notation, self.constants)


@dataclass(frozen=True)
class Model:
    network: Network
    settings: ModelSettings
    pieces: str
    """The word-piece tokenizer, as the JSON that the `tokenizers` package reads."""
    made_from: dict[str, Any] = field(default_factory=dict)
    version: str = ""


def save_model(model: Model, folder: Path, *, exact: bool = False) -> Manifest:
    """With `exact`, the weights keep their precision whatever the settings say."""
    weights = {name: tensor.cpu().contiguous() for name, tensor in model.network.state_dict().items()}
    if model.settings.int8 and not exact:
        weights = _quantise(weights)
    description = {"network": asdict(model.network.config), **asdict(model.settings)}
    with staged_folder(folder) as staged:
        (staged / WEIGHTS_FILE).write_bytes(save(weights))
        (staged / SETTINGS_FILE).write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")
        (staged / PIECES_FILE).write_text(model.pieces, encoding="utf-8")
        return write_manifest(staged, "model", model.made_from)


def load_model(folder: Path, dropout: float = 0.0) -> Model:
    manifest = read_manifest(folder, "model")
    description = json.loads((folder / SETTINGS_FILE).read_text(encoding="utf-8"))
    network = Network(NetworkConfig(**description.pop("network")), dropout)
    network.load_state_dict(_dequantise(load_file(folder / WEIGHTS_FILE)))
    pieces = (folder / PIECES_FILE).read_text(encoding="utf-8")
    return Model(network.eval(), ModelSettings(**description), pieces, manifest.made_from, manifest.version)


def _quantise(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Symmetric int8, with one scale for each row."""
    stored = dict(weights)
    for name, tensor in weights.items():
        if tensor.dim() == 2 and tensor.numel() >= SMALLEST_QUANTISED:
            scale = tensor.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            stored[name] = (tensor / scale).round().to(torch.int8)
            stored[name + SCALE_SUFFIX] = scale
    return stored


def _dequantise(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor * stored[name + SCALE_SUFFIX] if tensor.dtype == torch.int8 else tensor
        for name, tensor in stored.items()
        if not name.endswith(SCALE_SUFFIX)
    }
