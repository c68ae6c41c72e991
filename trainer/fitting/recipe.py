"""How a network is fitted."""

from dataclasses import dataclass

from mwp_core.errors import InputError
from mwp_core.limits import check_range

SCHEDULES = ("decay", "halving", "constant")
_STEADY_SHARE = 0.4
_HALVING_FROM_EPOCH, _EPOCHS_A_HALVING = 40, 5


@dataclass(frozen=True)
class Recipe:
    epochs: float
    batch: int
    rate: float
    schedule: str = "decay"
    minutes: float = 0.0
    """A time budget, over all parts of the run; 0 for none. The schedule fits whichever ends first."""
    warmup_steps: int = 0
    new_weights_rate: float = 1.0
    """A multiple of the rate, for the output layers and the mark on Z, which start from random."""
    muon_rate: float = 0.0
    """Above 0, the layers' matrices learn by Muon, at this multiple of the rate. It works in bf16."""
    weight_decay: float = 0.0
    dropout: float = 0.1
    label_smoothing: float = 0.1
    paired: bool = False
    """Let a problem and its neighbour each be the other's Z, so that both give both losses."""
    starter_neighbour_share: float = 0.0
    """How often Z comes from the starter types, as it does for a user who has no bank."""
    hidden_share: float = 0.0
    """How often X's words are hidden when Z has its expression, so that the model must look at Z."""
    seed: int = 0
    checkpoint_minutes: float = 3.0
    validate_minutes: float = 10.0
    cpu_bf16: bool = False
    """Multiply matrices in bf16 on a CPU that has instructions for it. The weights stay in fp32."""

    def __post_init__(self) -> None:
        if self.schedule not in SCHEDULES:
            raise InputError(f"schedule must be one of {', '.join(SCHEDULES)}, not {self.schedule!r}")
        for name in ("epochs", "batch", "rate"):
            if not getattr(self, name) > 0:
                raise InputError(f"{name} must be above 0")
        for name in ("minutes", "warmup_steps", "seed", "weight_decay", "new_weights_rate", "muon_rate"):
            if not getattr(self, name) >= 0:
                raise InputError(f"{name} must not be negative")
        for name in ("dropout", "label_smoothing", "starter_neighbour_share", "hidden_share"):
            check_range(name, getattr(self, name), 0, 1)

    def rate_at(self, step: int, progress: float) -> float:
        """`progress` runs from 0 to 1 over the whole run."""
        rate = self.rate * min(1.0, (step + 1) / (self.warmup_steps + 1))
        if self.schedule == "decay":
            return rate * min(1.0, (1 - progress) / (1 - _STEADY_SHARE))
        if self.schedule == "halving":
            late_epochs = progress * self.epochs - _HALVING_FROM_EPOCH
            return rate * 0.5 ** max(0, int(late_epochs // _EPOCHS_A_HALVING) + 1)
        return rate
