"""What a model folder holds, read without torch."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors.numpy import load_file

from mwp_core.storage.artifacts import Manifest, read_manifest
from solver_service.model.config import NetworkConfig
from solver_service.model.notation import Notation, make_notation

SETTINGS_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
PIECES_FILE = "tokenizer.json"
READ_GRAPH, STEP_GRAPH = "read.onnx", "step.onnx"
SCALE_SUFFIX = ".scale"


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
    most_attended: int = 0
    """How many of the K neighbours the search reads, as the ranking was fitted; 0 for all."""
    min_confidence: float = 0.8
    min_confidence_by_language: dict[str, float] = field(default_factory=dict)
    """Where one has been fitted, it stands in for `min_confidence`."""
    ranking: dict[str, float] = field(default_factory=dict)
    """Fitted weights that choose among candidates; without them the likeliest wins."""
    calibration: dict[str, float] = field(default_factory=dict)
    """Fitted weights that give the confidence; without them it is the raw probability."""
    common_pieces: list[int] = field(default_factory=list)
    """The word pieces that the training problems use most, commonest first."""

    def least_solved(self, language: str) -> float:
        return self.min_confidence_by_language.get(language, self.min_confidence)

    def make_notation(self) -> Notation:
        return make_notation(self.notation, self.constants)


@dataclass(frozen=True)
class StoredModel:
    manifest: Manifest
    config: NetworkConfig
    settings: ModelSettings
    pieces: str
    """The word-piece tokenizer, as the JSON that the `tokenizers` package reads."""
    weights: dict[str, NDArray[Any]]
    """An int8 matrix has its rows' scales under its own name and `SCALE_SUFFIX`."""
    graphs: dict[str, bytes]
    """Empty for a network that runs only in torch."""

    @classmethod
    def read(cls, folder: Path) -> "StoredModel":
        manifest = read_manifest(folder, "model")
        description = json.loads((folder / SETTINGS_FILE).read_text(encoding="utf-8"))
        return cls(
            manifest,
            NetworkConfig(**description.pop("network")),
            ModelSettings(**description),
            (folder / PIECES_FILE).read_text(encoding="utf-8"),
            load_file(folder / WEIGHTS_FILE),
            {
                name: (folder / name).read_bytes()
                for name in (READ_GRAPH, STEP_GRAPH)
                if name in manifest.files
            },
        )
