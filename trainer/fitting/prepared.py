"""What the prepare stage hands to the fit stage: arrays of token ids, and no text."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from solver_service.model.inputs import Ids, QuestionTokens

ARRAYS_FILE = "examples.npz"
DESCRIPTION_FILE = "examples.json"
_RAGGED = ("words", "features", "copies", "symbols", "expression", "neighbours", "starter_neighbours")


@dataclass(frozen=True)
class Example:
    question: QuestionTokens
    expression: Ids
    """From the start token on."""
    neighbours: Ids
    """Places in `Prepared.examples`, most similar first; never its own."""
    starter_neighbours: Ids


@dataclass(frozen=True)
class Source:
    """The examples from `start` up to `stop` came from one file."""

    name: str
    start: int
    stop: int
    weight: float
    """How many times an epoch goes through it."""


@dataclass(frozen=True)
class Check:
    """A validation example. Its numbers and value are exact, as `p/q`."""

    example: int
    source: str
    numbers: list[str]
    value: str


@dataclass(frozen=True)
class Prepared:
    examples: Sequence[Example]
    sources: list[Source]
    checks: list[Check]
    hidden_word: int

    def save(self, folder: Path) -> None:
        rows = [{**vars(example.question), **vars(example)} for example in self.examples]
        arrays = {name: np.concatenate([row[name] for row in rows]).astype(np.int32) for name in _RAGGED}
        ends = {f"{name}_ends": np.cumsum([len(row[name]) for row in rows]) for name in _RAGGED}
        np.savez_compressed(folder / ARRAYS_FILE, allow_pickle=False, **arrays, **ends)
        description = {
            "sources": [asdict(source) for source in self.sources],
            "checks": [asdict(check) for check in self.checks],
            "hidden_word": self.hidden_word,
        }
        (folder / DESCRIPTION_FILE).write_text(json.dumps(description), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Prepared":
        with np.load(folder / ARRAYS_FILE) as stored:
            columns = [
                np.split(stored[name].astype(np.int64), stored[f"{name}_ends"][:-1]) for name in _RAGGED
            ]
        description = json.loads((folder / DESCRIPTION_FILE).read_text(encoding="utf-8"))
        return cls(
            [Example(QuestionTokens(*row[:4]), *row[4:]) for row in zip(*columns, strict=True)],
            [Source(**source) for source in description["sources"]],
            [Check(**check) for check in description["checks"]],
            description["hidden_word"],
        )
