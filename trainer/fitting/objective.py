"""REAL's loss (Eq. 8): the analogical loss plus the inductive one."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from solver_service.decode.step import SMALLEST_PROBABILITY
from solver_service.model.inputs import Questions, Steps
from solver_service.model.runners.in_torch import TorchRunner
from solver_service.model.state import State
from trainer.fitting.batches import Group


def counted_tokens(groups: Sequence[Group]) -> int:
    """How many target tokens the two losses read."""
    return sum(
        (len(sample.example.expression) - 1) * (sample.inductive + sample.analogical)
        for group in groups
        for sample in group
    )


class Objective(nn.Module):
    def __init__(self, runner: TorchRunner, label_smoothing: float) -> None:
        super().__init__()
        self.runner, self.network = runner, runner.network
        self.label_smoothing = label_smoothing

    def forward(self, groups: Sequence[Group]) -> Tensor:
        """The two losses (2,), inductive first, each summed over its tokens."""
        runner, samples = self.runner, [sample for group in groups for sample in group]
        steps = Steps.causal([sample.example.expression for sample in samples], runner.array)
        state = runner.read(Questions.of([sample.example.question for sample in samples], runner.array))
        lower = runner.lower_inputs(state, steps)
        items, _ = self.network.represent(lower)  # Once for both losses.

        def reason(state: State, steps: Steps) -> tuple[Tensor, State]:
            upper = runner.upper_inputs(state, steps, lower["lower_source"])
            return runner.outcome(state, self.network.reason(upper, items))

        alone, solved = reason(state, steps)
        inductive = self._loss(alone, steps, [sample.inductive for sample in samples])
        if len(groups[0]) == 1:
            return torch.stack([inductive, torch.zeros_like(inductive)])

        partners = torch.arange(len(samples), device=runner.device) ^ 1  # 0 with 1, 2 with 3, ...
        neighbours = runner.as_neighbours(solved, steps.present).select(partners)
        # The last token of an expression is fed only so that it can be seen as Z.
        predicting = steps._replace(present=_has_next(steps))
        by_analogy, _ = reason(runner.relate(state, neighbours), predicting)
        analogical = self._loss(by_analogy, steps, [sample.analogical for sample in samples])
        return torch.stack([inductive, analogical])

    def _loss(self, probabilities: Tensor, steps: Steps, counted: list[bool]) -> Tensor:
        probabilities = probabilities[:, 0]  # (B, T, O)
        logs = probabilities.clamp(min=SMALLEST_PROBABILITY).log()
        right = logs.gather(2, steps.tokens.roll(-1, dims=1)[:, :, None]).squeeze(2)  # (B, T)
        # Smoothing spreads only over the outputs that this question can produce at all.
        possible = probabilities > 0
        spread = (logs * possible).sum(dim=2) / possible.sum(dim=2)
        losses = -(1 - self.label_smoothing) * right - self.label_smoothing * spread
        return (losses * (_has_next(steps) & torch.tensor(counted, device=losses.device)[:, None])).sum()


def _has_next(steps: Steps) -> Tensor:
    return nn.functional.pad(steps.present[:, 1:], (0, 1))
