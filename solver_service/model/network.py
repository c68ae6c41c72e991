"""REAL (Huang et al., 2021): the representation, analogy and reasoning modules.

X is the unsolved problem and Z a recalled one. The UniLM masks follow from the order of work: a question
is read first and sees all of itself; expression tokens then see the question and their own past; Z is
finished before X starts, so it never sees X. Training, decoding in torch and the ONNX graphs all come from
this code. Its inputs and outputs go by name, which `runners/runner.py` describes.

Shapes: R rows, T new tokens a row, N of them real, L question tokens, H heads of size d, D the width,
V symbols.
"""

from collections.abc import Mapping, Sequence
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from solver_service.model import kernels
from solver_service.model.config import EXPRESSION_SEGMENT, QUESTION_SEGMENT, NetworkConfig

Named = Mapping[str, Tensor]
_BERT_DEVIATION, _BERT_WIDTH = 0.02, 768


class Layer(nn.Module):
    """BERT's Transformer block, doing no matrix work on padding."""

    def __init__(self, config: NetworkConfig, dropout: float) -> None:
        super().__init__()
        self.query = nn.Linear(config.width, config.width)
        self.key = nn.Linear(config.width, config.width)
        self.value = nn.Linear(config.width, config.width)
        self.attention_out = nn.Linear(config.width, config.width)
        self.attention_norm = nn.LayerNorm(config.width, eps=config.norm_epsilon)
        self.expand = nn.Linear(config.width, config.feed_forward)
        self.contract = nn.Linear(config.feed_forward, config.width)
        self.out_norm = nn.LayerNorm(config.width, eps=config.norm_epsilon)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, attended: Tensor) -> Tensor:
        """(N, D) each."""
        states = self.attention_norm(states + self.dropout(self.attention_out(attended)))
        change = self.contract(functional.gelu(self.expand(states)))
        return cast(Tensor, self.out_norm(states + self.dropout(change)))


class Network(nn.Module):
    def __init__(self, config: NetworkConfig, dropout: float = 0.0) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.words = nn.Embedding(config.words, width)
        self.features = nn.Embedding(config.features, width, padding_idx=0)
        self.targets = nn.Embedding(config.outputs, width)
        # Expression positions follow the window, so step t is the same position in X and in Z.
        self.positions = nn.Embedding(config.window + config.max_steps, width)
        self.segments = nn.Embedding(2, width)
        self.embedding_norm = nn.LayerNorm(width, eps=config.norm_epsilon)
        self.dropout = nn.Dropout(dropout)
        self.copied_reader = nn.Linear(width, width, bias=False) if config.reads_copied else None
        self.layers = nn.ModuleList(Layer(config, dropout) for _ in range(config.depth))
        # Added to Z's keys and values, this is the segment encoding that tells Z from X.
        self.neighbour_mark = nn.Parameter(torch.zeros(config.analogy_layers, 2, width))
        self.generator = nn.Linear(width, config.symbols)
        self.generate_gate = nn.Linear(width, 1)

    def initialise(self) -> None:
        for module in self.modules():
            if isinstance(module, nn.Embedding):
                nn.init.normal_(module.weight, std=_BERT_DEVIATION)
            if isinstance(module, nn.Linear):
                # BERT's deviation would leave a narrow network's attention too faint to learn from.
                nn.init.normal_(module.weight, std=_BERT_DEVIATION * (_BERT_WIDTH / self.config.width) ** 0.5)
            if isinstance(module, nn.Linear) and module.bias is not None:
                nn.init.zeros_(module.bias)
        with torch.no_grad():
            # Several are summed into one token, and must not drown its position.
            self.features.weight /= 4
            self.features.weight[0] = 0
            self.targets.weight /= 2
            # Large enough to stand out from a key, whose entries are near 1.
            self.neighbour_mark.normal_(std=0.25)
            if self.copied_reader is not None:
                self.copied_reader.weight.copy_(0.5 * torch.eye(self.config.width))

    def read(self, given: Named) -> dict[str, Tensor]:
        """A question's keys and values in every layer, with no Z."""
        embedded = self.words(given["words"]) + self.features(given["features"]).sum(1)
        embedded = embedded + self.positions(given["positions"]) + self.segments.weight[QUESTION_SEGMENT]
        out: dict[str, Tensor] = {}
        items, _ = self._run(self.config.lower, self.dropout(self.embedding_norm(embedded)), given, "", out)
        if self.config.question_sees_neighbour:
            out["items"] = kernels.rows(items, given["source"])
        return out | self.reread(given, items, beside_z=False)

    def reread(self, given: Named, items: Tensor, *, beside_z: bool) -> dict[str, Tensor]:
        """The analogy module over a question's item memories (N, D). Its last layer gives only keys."""
        out: dict[str, Tensor] = {}
        *layers, last = self.config.upper
        states, _ = self._run(layers, items, given, "", out, fixed=beside_z)
        out[f"key{last}"], out[f"value{last}"] = self._heads(last, ("key", "value"), states, given["source"])
        return out | {"question": kernels.rows(states, given["source"])}

    def step(self, given: Named) -> dict[str, Tensor]:
        items, out = self.represent(given)
        return out | self.reason(given, items)

    def represent(self, given: Named) -> tuple[Tensor, dict[str, Tensor]]:
        """The item memories (N, D) of expression tokens, for every path, and their keys and values."""
        embedded = self.targets(given["tokens"]) + self.positions(given["positions"])
        embedded = self.embedding_norm(embedded + self.segments.weight[EXPRESSION_SEGMENT])
        if self.copied_reader is not None:
            embedded = embedded + self.copied_reader(given["copied"])
        out: dict[str, Tensor] = {}
        return self._run(self.config.lower, self.dropout(embedded), given, "lower_", out, fixed=True)[0], out

    def reason(self, given: Named, items: Tensor) -> dict[str, Tensor]:
        """Each path's `chances` (R, T, V + L): of generating each symbol, then of copying each token."""
        out: dict[str, Tensor] = {}
        items, source = kernels.rows(items, given["upper_items"]), given["upper_source"]
        states, queries = self._run(self.config.upper, items, given, "upper_", out, fixed=True)
        chances = kernels.rows(self.generator(states).float().softmax(1), source)  # Eq. 3: (R, T, V)
        if self.config.copy:
            # Eq. 4: the last layer's attention over X's question, which ends the fixed part.
            keys, offered = given[f"fixed_key{self.config.upper[-1]}"], given["copyable"]
            copied = kernels.shares_of_last(queries, keys, offered).mean(1)  # (R, T, L)
            p_gen = kernels.rows(self.generate_gate(states).float().sigmoid(), source)  # (R, T, 1)
            p_gen = torch.where(offered.any(1).unsqueeze(1).unsqueeze(1), p_gen, 1.0)
            chances = torch.cat([p_gen * chances, (1.0 - p_gen) * copied], 2)  # Eq. 5
        return out | {"chances": chances}

    def _run(
        self,
        depths: Sequence[int],
        states: Tensor,
        given: Named,
        layout: str,
        out: dict[str, Tensor],
        *,
        fixed: bool = False,
    ) -> tuple[Tensor, Tensor]:
        """The states (N, D) after these layers, and the last one's queries. Keys and values go to `out`.

        With `fixed`, they see that part too. Expression tokens, in a named `layout`, add to a recent one.
        """
        source, real, mask = (given[layout + name] for name in ("source", "real", "mask"))
        queries = states = kernels.as_multiplied(states)
        for depth in depths:
            *new, queries = self._heads(depth, ("key", "value", "query"), states, source)
            seen = []
            for name, part in zip((f"key{depth}", f"value{depth}"), new, strict=True):
                out[name] = torch.cat([given[f"recent_{name}"], part], 2) if layout else part
                seen.append([given[f"fixed_{name}"], out[name]] if fixed else [out[name]])
            attended = kernels.from_heads(kernels.attend(queries, seen[0], seen[1], mask), source, real)
            states = self.layers[depth](states, attended)
        return states, queries

    def _heads(self, depth: int, parts: Sequence[str], states: Tensor, source: Tensor) -> list[Tensor]:
        """(N, D) -> (R, H, T, d) for each part."""
        products = (self.layers[depth].get_submodule(part)(states) for part in parts)
        return [kernels.to_heads(product, source, self.config.heads) for product in products]
