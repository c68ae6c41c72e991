"""Named settings for a whole run, and changing them one by one."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

from mwp_core.errors import InputError
from trainer.fitting.recipe import Recipe

NOTATIONS = ("quantity", "literal", "infix")


@dataclass(frozen=True)
class Preset:
    MODEL_SETTINGS: ClassVar = frozenset(
        [
            "base",
            "notation",
            "representation_layers",
            "analogy_layers",
            "vocabulary",
            "copy",
            "memory",
            "normalise",
            "as_published",
            "int8",
            "k",
            "beam",
            "temperature",
            "most_attended",
        ]
    )
    """The settings that describe the model, and so cannot change once it exists."""

    recipe: Recipe
    base: str
    """A BERT on the Hugging Face hub or in a folder; empty for a tiny network with random weights."""
    notation: str
    representation_layers: int
    """0 takes all the base's layers that the analogy module leaves."""
    analogy_layers: int
    vocabulary: int = 0
    """Cut the base's word pieces to this many; 0 keeps them all."""
    copy: bool = True
    memory: bool = True
    normalise: bool = True
    as_published: bool = True
    """Off: the question is read once for all neighbours, copied tokens carry their context, retrieval ranks
    by more than the mean word vector, and candidates are ranked by fitted weights."""
    starter_draws: int = 0
    """Problems drawn from each starter type in each language."""
    starter_weight: float = 0.27
    variations: int = 0
    """The most problems to make by retelling the training rows, or by asking them another question."""
    variation_weight: float = 0.3
    int8: bool = False
    k: int = 4
    beam: int = 5
    temperature: float = 1.0
    most_attended: int = 0

    def __post_init__(self) -> None:
        if self.notation not in NOTATIONS:
            raise InputError(f"notation must be one of {', '.join(NOTATIONS)}, not {self.notation!r}")
        if self.notation == "quantity" and not self.copy:
            raise InputError("the quantity notation can only copy its numbers: add --set notation=literal")
        if self.analogy_layers < 1 or self.representation_layers < 0:
            raise InputError("each module needs at least one layer")

    def changed(self, settings: Mapping[str, Any]) -> "Preset":
        """With settings of the preset or its recipe replaced; a string is read as the setting's type."""
        owners: dict[str, Preset | Recipe] = {field.name: self.recipe for field in fields(Recipe)}
        owners |= {field.name: self for field in fields(Preset) if field.name != "recipe"}
        typed = {}
        for name, value in settings.items():
            if name not in owners:
                raise InputError(f"there is no setting {name!r}; choose from {', '.join(sorted(owners))}")
            typed[name] = _read_setting(name, value, getattr(owners[name], name))
        recipe = replace(self.recipe, **{name: typed[name] for name in typed if owners[name] is self.recipe})
        return replace(self, recipe=recipe, **{name: typed[name] for name in typed if owners[name] is self})


def _read_setting(name: str, value: Any, current: object) -> Any:
    try:
        if isinstance(current, bool) and isinstance(value, str):
            return {"true": True, "false": False}[value.lower()]
        return type(current)(value)  # type: ignore[call-arg]
    except (KeyError, ValueError) as error:
        raise InputError(f"{name} takes a value like {str(current).lower()}, not {value!r}") from error


_SMALL_RECIPE = Recipe(
    epochs=40.0,
    batch=32,
    rate=2.5e-4,
    warmup_steps=150,
    new_weights_rate=4.0,
    weight_decay=0.05,
    label_smoothing=0.05,
    paired=True,
    starter_neighbour_share=0.15,
    hidden_share=0.15,
    cpu_bf16=True,
)
_SMALL = Preset(
    _SMALL_RECIPE,
    base="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    notation="quantity",
    representation_layers=5,
    analogy_layers=3,
    vocabulary=26_000,
    as_published=False,
    starter_draws=30,
    int8=True,
    temperature=0.2,
    most_attended=2,
)

PRESETS = {
    "paper": Preset(
        Recipe(epochs=80.0, batch=12, rate=2e-5, schedule="halving"),
        base="google-bert/bert-base-chinese",
        notation="literal",
        representation_layers=6,
        analogy_layers=6,
    ),
    "unilm": Preset(
        Recipe(epochs=25.0, batch=32, rate=2e-5, schedule="constant", label_smoothing=0.0),
        base="google-bert/bert-base-chinese",
        notation="infix",
        representation_layers=0,
        analogy_layers=1,
        copy=False,
        memory=False,
        normalise=False,
        beam=3,
    ),
    "small": _SMALL,
    "tiny": replace(
        _SMALL,
        recipe=replace(
            _SMALL_RECIPE,
            epochs=10.0,
            rate=3e-3,
            warmup_steps=10,
            new_weights_rate=1.0,
            dropout=0.0,
            cpu_bf16=False,
        ),
        base="",
        representation_layers=1,
        analogy_layers=2,
        vocabulary=2000,
        starter_draws=0,
        int8=False,
        most_attended=0,
    ),
}

FINE_TUNING = replace(
    _SMALL,
    recipe=replace(_SMALL_RECIPE, epochs=8.0, rate=8e-5, warmup_steps=10, new_weights_rate=2.0),
    starter_draws=2,
    starter_weight=0.25,
)
"""For a run that starts from a trained model. The starter draws keep it from forgetting other problems."""
