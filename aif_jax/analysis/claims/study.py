"""An experiment with its models, and the means that it reads."""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np

from aif_jax.analysis.claims.design import Experiment
from aif_jax.analysis.regimes import Rules
from aif_jax.errors import InputError
from aif_jax.generative import expressions
from aif_jax.generative.description import Description, Entry
from aif_jax.sweeps.config import Axis, Range

PRUNING_MEASURES = ("pruning_evidence", "pruned", "kept")
REGIME = "regime"


class Term(NamedTuple):
    """One name in an effect."""

    condition: str
    phase: str | None
    measure: str


def terms(effect: Entry) -> dict[str, Term]:
    """Return the means that an effect reads, by their names."""
    found = {}
    for name in sorted(expressions.names(effect)):
        match name.split("."):
            case [condition, measure]:
                found[name] = Term(condition, None, measure)
            case [condition, phase, measure]:
                found[name] = Term(condition, phase, measure)
            case _:
                raise InputError(f"write '{name}' as condition.measure or condition.phase.measure.")
    return found


@dataclasses.dataclass(frozen=True)
class Study:
    """An experiment that can run."""

    experiment: Experiment
    models: dict[str, Description]
    """By condition."""
    variants: dict[str, Description]
    """The same with the variant's changes, if there is a variant."""

    @functools.cached_property
    def terms(self) -> list[Term]:
        return [term for test in self.experiment.tests for term in terms(test.effect).values()]

    @property
    def tested(self) -> list[str]:
        """The conditions that the tests read."""
        read = {term.condition for term in self.terms}
        return [name for name in self.experiment.conditions if name in read]

    def entries(self, model: Description) -> set[Entry]:
        """Return what must be summed at each step to give the measures that are read."""
        names = {term.measure for term in self.terms}
        names |= {name for panel in self.experiment.figure for name in panel.show}
        names |= {c.search.minimise for c in self.experiment.conditions.values() if c.search}
        rules = Rules(model.regimes)
        if not names.isdisjoint([REGIME, *rules.names]):
            names |= set(rules.measures)
        known = model.measures | self.experiment.measures
        read = [known[name] for name in names if name in known]
        return {entry for m in read for entry in (m.value, m.per) if entry is not None}


def values_along(axis: Axis) -> np.ndarray:
    """Return the values that a parameter takes across a panel."""
    return axis.at(np.linspace(0, 1, axis.points)) if isinstance(axis, Range) else np.array(axis)
