"""Whether two questions are about the same thing, by the model's own vectors for their rarer word pieces."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver_service.model.folder import SCALE_SUFFIX, StoredModel
from solver_service.model.inputs import NOT_COPYABLE, QuestionTokens

_TABLE = "words.weight"
# Piece r of the commonest weighs log(1 + r / this) squared: by Zipf's law, about its squared IDF.
_RANKS_THAT_SAY_NOTHING = 30


class Topic(NamedTuple):
    vectors: NDArray[np.float32]  # (pieces, D) at unit length
    weights: NDArray[np.float32]  # (pieces,) adding up to 1

    def overlap(self, other: "Topic") -> float:
        """From 0 to 1: how well each one's pieces find a match among the other's, in any order."""
        if not len(self.weights) or not len(other.weights):
            return 0.0
        # Not `@`, after which the threads of numpy's BLAS spin.
        matches = np.square(np.einsum("pd,qd->pq", self.vectors, other.vectors).clip(0, 1))
        return float(matches.max(axis=1) @ self.weights + matches.max(axis=0) @ other.weights) / 2


class Topics:
    def __init__(self, model: StoredModel, unknown: int) -> None:
        """With no `common_pieces` in the model's settings, every overlap is 0."""
        self._table, self._scales = model.weights[_TABLE], model.weights.get(_TABLE + SCALE_SUFFIX)
        common = np.array(model.settings.common_pieces, dtype=np.int64)
        ranks = np.full(len(self._table), len(common))
        ranks[common] = np.arange(len(common))
        self._weights = np.square(np.log1p(ranks / _RANKS_THAT_SAY_NOTHING), dtype=np.float32)
        self._weights[unknown] = 0
        # The vectors share one direction, which would make every two pieces look alike.
        self._centre = self._vectors(common).sum(axis=0) / max(1, len(common))

    def of(self, tokens: QuestionTokens) -> Topic:
        pieces = np.unique(tokens.words[tokens.copies == NOT_COPYABLE])
        pieces = pieces[self._weights[pieces] > 0]
        vectors = self._vectors(pieces) - self._centre
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
        return Topic(vectors / lengths, self._weights[pieces] / self._weights[pieces].sum())

    def _vectors(self, pieces: NDArray[np.int64]) -> NDArray[np.float32]:
        rows: NDArray[np.float32] = self._table[pieces].astype(np.float32)
        return rows if self._scales is None else rows * self._scales[pieces]
