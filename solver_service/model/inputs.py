"""Token sequences, and their padding into batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver_service.model.arrays import Array

Ids = NDArray[np.int64]
ToArray = Callable[[NDArray[Any]], Array]
NOT_COPYABLE = -1


@dataclass(frozen=True)
class QuestionTokens:
    words: Ids  # (L,)
    features: Ids  # (L, F) what is known of a quantity; 0 elsewhere
    copies: Ids  # (L,) the output that copying each token gives, or NOT_COPYABLE
    symbols: Ids  # (V,) the output that generating each symbol gives: a constant may equal a quantity


def pad(sequences: Sequence[Ids], fill: int = 0) -> Ids:
    """(len(sequences), longest, ...)"""
    longest = max(map(len, sequences))
    padded = np.full((len(sequences), longest, *sequences[0].shape[1:]), fill, dtype=np.int64)
    for row, sequence in zip(padded, sequences, strict=True):
        row[: len(sequence)] = sequence
    return padded


def presence(sequences: Sequence[Array]) -> NDArray[np.bool_]:
    """(len(sequences), longest): true where there is a token."""
    lengths = np.array([len(sequence) for sequence in sequences])
    return np.asarray(np.arange(lengths.max()) < lengths[:, None])


class Questions(NamedTuple):
    words: Array  # (B, L)
    features: Array  # (B, L, F)
    copies: Array  # (B, L)
    symbols: Array  # (B, V)
    present: Array  # (B, L)

    @classmethod
    def of(cls, questions: Sequence[QuestionTokens], array: ToArray) -> "Questions":
        words = [question.words for question in questions]
        return cls(
            array(pad(words)),
            array(pad([question.features for question in questions])),
            array(pad([question.copies for question in questions], NOT_COPYABLE)),
            array(pad([question.symbols for question in questions])),
            array(presence(words)),
        )


class Steps(NamedTuple):
    """Expression tokens to feed in one call: whole expressions, one token of each beam, or a trie.

    `sees` is the UniLM mask over the expression: which of the E tokens fed so far, these T included,
    each one attends to. Beams and candidates therefore share one cache and differ only in this mask.
    """

    tokens: Array  # (B, T)
    positions: Array  # (B, T) each token's place in its own expression
    present: Array  # (B, T)
    sees: Array  # (B, T, E)

    @classmethod
    def causal(cls, expressions: Sequence[Ids], array: ToArray) -> "Steps":
        """Each expression begins with the start token, and each token sees those up to itself."""
        tokens = pad(expressions)
        rows, length = tokens.shape
        positions = np.tile(np.arange(length), (rows, 1))
        sees = np.tile(np.tri(length, dtype=bool), (rows, 1, 1))
        return cls(array(tokens), array(positions), array(presence(expressions)), array(sees))
