"""Token sequences, and their padding into batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Ids = NDArray[np.int64]
NOT_COPYABLE = -1


@dataclass(frozen=True)
class QuestionTokens:
    words: Ids  # (L,)
    features: Ids  # (L, F) what is known of a quantity; 0 elsewhere
    copies: Ids  # (L,) the output that copying each token gives, or NOT_COPYABLE
    symbols: Ids  # (V,) the output that generating each symbol gives: a constant may equal a quantity


def pad(sequences: Sequence[Ids], fill: int = 0) -> Tensor:
    """(len(sequences), longest, ...)"""
    longest = max(map(len, sequences))
    padded = np.full((len(sequences), longest, *sequences[0].shape[1:]), fill, dtype=np.int64)
    for row, sequence in zip(padded, sequences, strict=True):
        row[: len(sequence)] = sequence
    return torch.from_numpy(padded)


def presence(sequences: Sequence[Ids]) -> Tensor:
    """(len(sequences), longest): true where there is a token."""
    lengths = torch.tensor([len(sequence) for sequence in sequences])
    return torch.arange(int(lengths.max())) < lengths[:, None]


class Questions(NamedTuple):
    words: Tensor  # (B, L)
    features: Tensor  # (B, L, F)
    copies: Tensor  # (B, L)
    symbols: Tensor  # (B, V)
    present: Tensor  # (B, L)

    @classmethod
    def of(cls, questions: Sequence[QuestionTokens], device: torch.device) -> "Questions":
        words = [question.words for question in questions]
        return cls(
            pad(words).to(device),
            pad([question.features for question in questions]).to(device),
            pad([question.copies for question in questions], NOT_COPYABLE).to(device),
            pad([question.symbols for question in questions]).to(device),
            presence(words).to(device),
        )


class Steps(NamedTuple):
    """Expression tokens to feed in one call: whole expressions, one token of each beam, or a trie.

    `sees` is the UniLM mask over the expression: which of the E tokens fed so far, these T included,
    each one attends to. Beams and candidates therefore share one cache and differ only in this mask.
    """

    tokens: Tensor  # (B, T)
    positions: Tensor  # (B, T) each token's place in its own expression
    present: Tensor  # (B, T)
    sees: Tensor  # (B, T, E)

    @classmethod
    def causal(cls, expressions: Sequence[Ids], device: torch.device) -> "Steps":
        """Each expression begins with the start token, and each token sees those up to itself."""
        tokens = pad(expressions).to(device)
        rows, length = tokens.shape
        order = torch.arange(length, device=device)
        sees = (order[None, :] <= order[:, None]).expand(rows, -1, -1)
        return cls(tokens, order.expand(rows, -1), presence(expressions).to(device), sees)
