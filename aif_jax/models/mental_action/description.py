"""The settings of the model as published."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import pydantic

from aif_jax.errors import InputError
from aif_jax.models.standalone import POSITIVE, PROBABILITY, Limits, Standalone

if TYPE_CHECKING:
    from aif_jax.batch.programs import Structure
    from aif_jax.engine.program import Program

ACTIONS = ("stay", "switch")
_STATES = {
    "stimulus": ("standard", "deviant"),
    "attention": ("focused", "distracted"),
    "meta_awareness": ("high", "low"),
}
_LOWER_LEVELS = {
    **dict.fromkeys(("sense_accuracy", "inner_accuracy", "stimulus_change", "lapse"), PROBABILITY),
    **dict.fromkeys(("gain_focused", "gain_distracted", "stay_habit", "switch_habit"), POSITIVE),
    **dict.fromkeys(("take_logarithm", "charge_weight"), PROBABILITY),
    "gamma_G": Limits(0, 1e6),
    "preference": Limits(-1e6, 1e6),
    "deviant_every": Limits(1),
}
_THIRD_LEVEL = {
    **dict.fromkeys(("awareness_accuracy", "awareness_change", "awareness_weight"), PROBABILITY),
    **dict.fromkeys(("gain_high", "gain_low"), POSITIVE),
}


class Published(Standalone):
    """The model as its authors' notebook runs it. docs/mental-action.md lists its quirks."""

    depth: Literal[2, 3] = 2
    """The number of levels. The third is meta-awareness."""
    imposed: Literal["attention", "meta_awareness"] | None = None
    """A true state that is held in its first value up to step `change_at`, then in its second."""

    limits = _LOWER_LEVELS | _THIRD_LEVEL | {"change_at": Limits()}
    __hash__ = Standalone.__hash__

    @property
    def states(self) -> dict[str, tuple[str, str]]:
        """Each level's factor, from the lowest up, with its labels."""
        return dict(list(_STATES.items())[: self.depth])

    def needs(self) -> Iterable[str]:
        third = _THIRD_LEVEL if self.depth == 3 else ()
        return [*_LOWER_LEVELS, *third, *(["change_at"] if self.imposed else [])]

    def quantities(self) -> Iterable[str]:
        for factor, labels in self.states.items():
            for kind in ("true", "previous.true", "belief", "prior"):
                yield from (f"{kind}.{factor}.{label}" for label in labels)
            yield from (f"{kind}.{factor}" for kind in ("true", "previous.true", "accuracy"))
        yield from (f"{kind}.mental.{a}" for kind in ("action", "choice") for a in ACTIONS)
        yield from (f"charge.{factor}" for factor in list(self.states)[:-1])

    def program(self, structure: "Structure") -> "Program":
        from aif_jax.models.mental_action.program import PublishedProgram

        return PublishedProgram(self, structure)

    @pydantic.field_validator("imposed")
    @classmethod
    def _check_imposed(cls, imposed: str | None, info: pydantic.ValidationInfo) -> str | None:
        if imposed == "meta_awareness" and info.data.get("depth") == 2:
            raise InputError("needs a depth of 3.")
        return imposed
