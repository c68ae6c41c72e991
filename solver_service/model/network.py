"""REAL (Huang et al., 2021): the representation, analogy and reasoning modules.

X is the unsolved problem and Z a recalled one. The UniLM masks follow from the order of work: a question
is read first and sees all of itself; expression tokens then see the question and their own past; Z is
finished before X starts, so it never sees X. Training and decoding run this same code.

Shapes: B problems, P paths a problem (one for each Z), L question tokens, T expression tokens,
D the width, O outputs (copy slots, then symbols).
"""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from solver_service.model.config import NetworkConfig
from solver_service.model.inputs import NOT_COPYABLE, Questions, Steps
from solver_service.model.layers import Cache, Layer, run_layers

QUESTION_SEGMENT, EXPRESSION_SEGMENT = 0, 1
BERT_INITIAL_DEVIATION = 0.02


class State(NamedTuple):
    """All that decoding carries from one step to the next."""

    copies: Tensor  # (B, L)
    symbols: Tensor  # (B, V)
    question: Tensor  # (B, L, D) as the last layer receives it
    lower: Cache  # B rows: the representation module
    upper: Cache  # B * P rows: the analogy module

    @property
    def paths(self) -> int:
        return self.upper.present.shape[0] // self.copies.shape[0]

    def select(self, problems: Tensor) -> "State":
        paths = torch.arange(self.paths, device=problems.device)
        return State(
            self.copies[problems],
            self.symbols[problems],
            self.question[problems],
            self.lower.select(problems),
            self.upper.select((problems[:, None] * self.paths + paths).flatten()),
        )


class Reading(NamedTuple):
    alone: State
    """Ready to decode with no neighbour: the inductive path."""
    items: Tensor  # (B, L, D) the question's item memories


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
        depth = config.representation_layers + config.analogy_layers
        self.layers = nn.ModuleList(Layer(config, dropout) for _ in range(depth))
        # Added to Z's keys and values, this is the segment encoding that tells Z from X.
        self.neighbour_mark = nn.Parameter(torch.zeros(config.analogy_layers, 2, width))
        self.generator = nn.Linear(width, config.symbols)
        self.generate_gate = nn.Linear(width, 1)

    def initialise(self) -> None:
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=BERT_INITIAL_DEVIATION)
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

    @property
    def device(self) -> torch.device:
        return self.words.weight.device

    @property
    def _representation(self) -> list[Layer]:
        return cast(list[Layer], list(self.layers))[: self.config.representation_layers]

    @property
    def _analogy(self) -> list[Layer]:
        return cast(list[Layer], list(self.layers))[self.config.representation_layers :]

    def read(self, questions: Questions) -> Reading:
        present = questions.present
        embedded = self.words(questions.words) + self.features(questions.features).sum(dim=2)
        embedded = (
            embedded + self.positions.weight[: present.shape[1]] + self.segments.weight[QUESTION_SEGMENT]
        )
        lower = run_layers(self._representation, self.dropout(self.embedding_norm(embedded)), present, None)
        # Nothing reads a question token's output from the last layer.
        upper = run_layers(self._analogy, lower.states, present, None, keys_only_in_last=True)
        alone = State(questions.copies, questions.symbols, upper.states, lower.cache, upper.cache)
        return Reading(alone, lower.states)

    def as_neighbours(self, solved: State, expression_present: Tensor) -> Cache:
        """Problems whose whole expression has been fed, as Z for others."""
        marks = self.neighbour_mark.unflatten(2, (self.config.heads, -1))  # (layers, 2, H, d)
        return Cache(
            [keys + mark[0].to(keys) for keys, mark in zip(solved.upper.keys, marks, strict=True)],
            [values + mark[1].to(values) for values, mark in zip(solved.upper.values, marks, strict=True)],
            torch.cat([solved.upper.present, expression_present], dim=1),
        )

    def relate(self, reading: Reading, neighbours: Cache) -> State:
        """Put a Z before each path. `neighbours` has B * P rows; one with nothing present is no Z at all."""
        alone = reading.alone
        problems = len(alone.copies)
        owner = torch.arange(problems, device=self.device).repeat_interleave(
            len(neighbours.present) // problems
        )
        if not self.config.question_sees_neighbour:
            return alone._replace(upper=neighbours.then(alone.upper.select(owner)))
        items, present = reading.items[owner], alone.upper.present[owner]
        upper = run_layers(self._analogy, items, present, neighbours, keys_only_in_last=True)
        return alone._replace(upper=upper.cache)

    def step(self, state: State, steps: Steps) -> tuple[Tensor, State]:
        """Feed tokens; get each path's next-token probabilities (B, P, T, O) and the grown state."""
        items, state = self.represent(state, steps)
        return self.reason(state, steps, items)

    def represent(self, state: State, steps: Steps) -> tuple[Tensor, State]:
        """The item memories (B, T, D) of expression tokens. They serve every path."""
        embedded = self.targets(steps.tokens) + self.positions(self.config.window + steps.positions)
        embedded = self.embedding_norm(embedded + self.segments.weight[EXPRESSION_SEGMENT])
        if self.copied_reader is not None:
            sources = (steps.tokens[:, :, None] == state.copies[:, None]).to(state.question)  # (B, T, L)
            sources = sources / sources.sum(dim=2, keepdim=True).clamp(min=1)
            embedded = embedded + self.copied_reader(sources @ state.question)
        lower = run_layers(
            self._representation, self.dropout(embedded), steps.present, state.lower, steps.sees
        )
        return lower.states, state._replace(lower=lower.cache)

    def reason(self, state: State, steps: Steps, items: Tensor) -> tuple[Tensor, State]:
        def by_path(tensor: Tensor) -> Tensor:
            return tensor.repeat_interleave(state.paths, dim=0)  # (B, ...) -> (B * P, ...)

        upper = run_layers(
            self._analogy, by_path(items), by_path(steps.present), state.upper, by_path(steps.sees)
        )
        assert upper.queries is not None
        generated = self.generator(upper.states).float().softmax(dim=2)  # Eq. 3: (B * P, T, V)
        outputs = by_path(state.symbols)
        if self.config.copy:
            copies = by_path(state.copies)
            copied = _copy_attention(upper.queries, upper.cache, copies)
            can_copy = (copies != NOT_COPYABLE).any(dim=1)[:, None, None]
            p_gen = torch.where(can_copy, self.generate_gate(upper.states).float().sigmoid(), 1.0)
            generated = torch.cat([p_gen * generated, (1 - p_gen) * copied], dim=2)  # Eq. 5
            outputs = torch.cat([outputs, copies.clamp(min=0)], dim=1)
        # Every way to produce one value adds up in that value's output.
        probabilities = generated.new_zeros(*generated.shape[:2], self.config.outputs)
        probabilities = probabilities.scatter_add(2, outputs[:, None].expand_as(generated), generated)
        return probabilities.unflatten(0, (-1, state.paths)), state._replace(upper=upper.cache)


def _copy_attention(queries: Tensor, cache: Cache, copies: Tensor) -> Tensor:
    """Eq. 4: the last layer's attention over what X's question offers to copy, as a mean of heads."""
    end = cache.present.shape[1]
    keys = cache.keys[-1][:, end - copies.shape[1] : end]  # (R, L, H, d)
    scores = torch.einsum("rthd,rlhd->rhtl", queries, keys).float() * queries.shape[3] ** -0.5
    # Finite, so that a question with nothing to copy gives no NaN.
    scores = scores.masked_fill((copies == NOT_COPYABLE)[:, None, None], -1e9)
    return scores.softmax(dim=3).mean(dim=1)  # (R, T, L)
