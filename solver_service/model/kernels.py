"""The few operations that the network is written in, beside torch's own.

Each is one step of the traced network, for which `export/lowering.py` has a quicker form in ONNX.
Shapes: R rows, T new tokens a row, N of them real, S keys, H heads of size d, D the width.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

# Not cuDNN's, which torch prefers on recent GPUs: it builds a plan for each new shape, and ours never repeat.
_ATTENTION_BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# Finite, so that a row with nothing to see gives no NaN.
UNSEEN = -1e9


def as_multiplied(states: Tensor) -> Tensor:
    """In the precision of the weight products, so that no layer converts them there and back."""
    device = states.device.type
    return states.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else states


def rows(table: Tensor, places: Tensor) -> Tensor:
    """`table[places]`, whose gradient is several times slower."""
    return table.index_select(0, places.flatten()).reshape(*places.shape, -1)


def to_heads(states: Tensor, source: Tensor, heads: int) -> Tensor:
    """From the real tokens (N, D), which the weights meet, to padded heads (R, H, T, d), which attend."""
    return rows(states, source).reshape(*source.shape, heads, -1).transpose(1, 2)


def from_heads(attended: Tensor, source: Tensor, real: Tensor) -> Tensor:
    """(R, H, T, d) -> (N, D)"""
    return attended.transpose(1, 2).reshape(source.numel(), -1).index_select(0, real)


def attend(queries: Tensor, keys: Sequence[Tensor], values: Sequence[Tensor], mask: Tensor) -> Tensor:
    """Keys and values (R, H, S, d) come in parts, so that a decoding step copies only the one that grows."""
    key, value = (parts[0] if len(parts) == 1 else torch.cat(list(parts), dim=2) for parts in (keys, values))
    if queries.dtype == torch.bfloat16 and not queries.is_cuda:
        # A CPU's fused kernel is slow in bf16, and its backward pass several times slower than in fp32.
        scores: Tensor = (queries * queries.shape[3] ** -0.5) @ key.transpose(2, 3)  # (R, H, T, S)
        return (scores + torch.where(mask, 0.0, UNSEEN).to(scores.dtype)).softmax(dim=3) @ value
    with sdpa_kernel(_ATTENTION_BACKENDS):
        return functional.scaled_dot_product_attention(queries, key, value, attn_mask=mask)


def shares_of_last(queries: Tensor, keys: Tensor, offered: Tensor) -> Tensor:
    """Attention (R, H, T, L) over those of the last L keys that are `offered` (R, L)."""
    last = keys[:, :, keys.shape[2] - offered.shape[1] :]
    scores: Tensor = (queries @ last.transpose(2, 3)).float() * queries.shape[3] ** -0.5
    return scores.masked_fill(~offered[:, None, None], UNSEEN).softmax(dim=3)
