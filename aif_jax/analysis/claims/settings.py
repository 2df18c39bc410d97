"""The settings in which a contrast is made, and the cell of agents for each condition in one."""

import dataclasses
import fnmatch
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from aif_jax.analysis.claims.design import Experiment
from aif_jax.analysis.claims.samples import named_thresholds
from aif_jax.analysis.claims.study import Study
from aif_jax.generative.description import CLOCK, Description

_SHARE_FOR_A_PERTURBATION = 8


@dataclasses.dataclass(frozen=True)
class Cell:
    """Agents of one model. Values broadcast against `streams`."""

    model: Description
    params: Mapping[str, Any]
    streams: Int[np.ndarray, "*grid agent"]
    """The index that picks each agent's random numbers."""
    thresholds: Mapping[str, Any]


@dataclasses.dataclass(frozen=True)
class Setting:
    """What changes in every condition at once."""

    label: str
    params: Mapping[str, float] = dataclasses.field(default_factory=dict)
    """They give way to a condition's own."""
    forced: Mapping[str, float] = dataclasses.field(default_factory=dict)
    is_variant: bool = False
    is_perturbed: bool = False


REFERENCE = Setting("reference")
PERTURBED = Setting("perturbed", is_perturbed=True)


def control(experiment: Experiment) -> Setting:
    return Setting("null control", forced=experiment.control.params)


def contexts(study: Study) -> list[Setting]:
    """Return the contexts, but for those that would only repeat the reference."""
    return [
        Setting(f"{name} = {value:g}", {name: value})
        for name, values in study.experiment.robustness.contexts.items()
        for value in values
        if any(_would_change(study, condition, name, value) for condition in study.tested)
    ]


def _would_change(study: Study, condition: str, name: str, value: float) -> bool:
    own, cell = study.experiment.conditions[condition], cell_for(study, condition, REFERENCE)
    if name in own.params:
        return False
    moving = [*CLOCK, *(own.search.over if own.search else ())]
    is_steady = cell.model.sources([name], cell.params).isdisjoint(moving)
    return not is_steady or cell.model.resolve(cell.params)[name] != value


def variants(experiment: Experiment) -> list[Setting]:
    name = experiment.robustness.variant
    return [Setting(name, is_variant=True)] if name else []


def cell_for(study: Study, condition: str, setting: Setting) -> Cell:
    """Return a condition's agents. Perturbations lie along a first axis, with their own agents."""
    experiment = study.experiment
    model = (study.variants if setting.is_variant else study.models)[condition]
    own = experiment.conditions[condition].params
    params = {**experiment.params, **setting.params, **own, **setting.forced}
    thresholds = named_thresholds(model.regimes)[1]
    if not setting.is_perturbed:
        return Cell(model, params, np.arange(experiment.agents), thresholds)
    agents = experiment.agents // _SHARE_FOR_A_PERTURBATION
    streams = np.arange(experiment.robustness.perturbations * agents).reshape(-1, agents)
    moved = {n: _moved(v, factors(experiment, n), 0 < v < 1) for n, v in thresholds.items()}
    return Cell(model, params | _perturbed(experiment, model, params), streams, moved)


def _perturbed(
    experiment: Experiment, model: Description, params: Mapping[str, float]
) -> dict[str, Float[np.ndarray, "perturbation 1"]]:
    values, moved = model.resolve(params), {}
    movable = [name for name, parameter in model.parameters.items() if not parameter.structural]
    for pattern in experiment.robustness.perturb:
        for name in fnmatch.filter(movable, pattern):
            is_probability = (model.parameters[name].min, model.parameters[name].max) == (0, 1)
            moved[name] = _moved(values[name], factors(experiment, name), is_probability)
    for pattern in experiment.robustness.columns:
        scaled = {n: values[n] * factors(experiment, n) for n in fnmatch.filter(movable, pattern)}
        total = 1 + sum(value - values[name] for name, value in scaled.items())
        moved |= {name: value / total for name, value in scaled.items()}
    return moved


def perturbed_bound(experiment: Experiment, index: int, bound: float) -> Float[np.ndarray, " _"]:
    """Return a test's bound under each perturbation."""
    return _moved(bound, factors(experiment, f"test {index}"), 0 < bound < 1)[:, 0]


def factors(experiment: Experiment, name: str) -> Float[np.ndarray, "perturbation 1"]:
    """Return log-uniform factors. They depend on the name alone, so all experiments share them."""
    robustness = experiment.robustness
    rng = np.random.default_rng([experiment.seed, zlib.crc32(name.encode())])
    return robustness.spread ** rng.uniform(-1, 1, (robustness.perturbations, 1))


def _moved(value: float, factor: np.ndarray, by_odds: bool) -> np.ndarray:
    return value * factor / (1 - value + value * factor if by_odds else 1)
