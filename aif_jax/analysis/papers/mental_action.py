"""The three simulations of Sandved-Smith et al. (2021), as published and sound, with statistics."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from aif_jax.analysis.papers.conditions import Conditions, run_conditions
from aif_jax.batch.simulation import simulate
from aif_jax.models.catalogue import builtin

STEPS = 100
HALVES = (slice(0, 51), slice(51, STEPS))
"""An imposed state has its first value, then its second."""
MODELS = {
    7: {"published": "mental_action_published_passive", "sound": "mental_action_passive"},
    10: {"published": "mental_action_published_two_level", "sound": "mental_action_two_level"},
    11: {"published": "mental_action_published", "sound": "mental_action"},
}
"""By the paper's figure."""

_NOISE_FREE = 100.0
_VARIANTS: Mapping[tuple[int, str], Conditions] = {
    (10, "published"): {"none": {}, "logarithm restored": {"take_logarithm": 1}},
    (10, "sound"): {"none": {}},
    (11, "published"): {
        "none": {},
        "level 1 silent": {"charge_weight": 0},
        "flat habit": {"switch_habit": 0.99},
    },
    (11, "sound"): {
        "none": {},
        # Under equal gains level 1 says the same of both states.
        "level 1 silent": {"gain_focused": 1, "gain_distracted": 1},
        "flat habit": {"switch_habit": 0.99},
        "noise-free stimuli": {"signal_gamma_A1": _NOISE_FREE},
        "noise-free outcomes": {"signal_gamma_A1": _NOISE_FREE, "signal_gamma_A2": _NOISE_FREE},
        "drawn actions": {"action_precision": 1},
    },
}


def traces(figure: int, agents: int = 4096, seed: int = 0) -> dict[str, xr.Dataset]:
    """Return the true states, beliefs and actions behind a figure, for each version."""
    factors = ["stimulus", "attention", *["meta_awareness"] * (figure == 11)]
    wanted = ["action", *(f"{kind}_{f}" for kind in ("state", "belief") for f in factors)]
    return {
        version: simulate(builtin(name), STEPS, agents, seed, trace=wanted)
        for version, name in MODELS[figure].items()
    }


def perception(passive: Mapping[str, xr.Dataset]) -> pd.DataFrame:
    """Return the mean belief in a deviant at each kind of stimulus, from the traces of Figure 7."""
    rows = []
    for version, trace in passive.items():
        shown = trace["state_stimulus"].values == 1
        belief = trace["belief_stimulus"].sel(states_stimulus="deviant").values
        for attention, half in zip(("focused", "distracted"), HALVES, strict=True):
            row: dict[str, Any] = {"version": version, "attention": attention}
            for name, steps in (("at_deviants", shown), ("at_standards", ~shown)):
                row |= _ratio(name, (steps * belief)[:, half].sum(1), steps[:, half].sum(1))
            rows.append(row)
    return pd.DataFrame(rows)


def distraction(agents: int = 4096, seed: int = 0) -> pd.DataFrame:
    """Return distraction in Figures 10 and 11, and what one change at a time does to it.

    `dwell` is the mean length of a distraction, pooled over agents and cut where the period ends.
    `unnoticed` is the share of distracted steps on which the agent believes that it is focused.
    """
    rows, wanted = [], ["state_attention", "mind_wandering"]
    for (figure, version), changes in _VARIANTS.items():
        name = MODELS[figure][version]
        found = run_conditions(
            name, {"change": changes}, agents, seed=seed, steps=STEPS, trace=wanted
        )
        for change in changes:
            for period, steps in periods(figure).items():
                part = found.sel(change=change).isel(time=steps)
                labels = {"figure": figure, "version": version, "change": change, "period": period}
                rows.append(labels | _distraction(*(part[v].values == 1 for v in wanted)))
    return pd.DataFrame(rows)


def periods(figure: int) -> dict[str, slice]:
    """Return the stretches that are measured apart: high and low meta-awareness, if it has any."""
    return dict(zip(("high", "low"), HALVES, strict=True)) if figure == 11 else {"all": slice(None)}


def spell_lengths(distracted: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the length of each run of True in (agent, time)."""
    edges = np.flatnonzero(np.diff(distracted, prepend=False, append=False))
    return edges[1::2] - edges[::2]


def _distraction(distracted: NDArray[np.bool_], unaware: NDArray[np.bool_]) -> dict[str, float]:
    steps = distracted.sum(1)
    spells = np.diff(distracted, prepend=False, append=False).sum(1) / 2
    return {
        **_ratio("distracted", steps, np.full_like(steps, distracted.shape[1])),
        **_ratio("dwell", steps, spells),
        **_ratio("unnoticed", unaware.sum(1), steps),
    }


def _ratio(name: str, above: NDArray[Any], below: NDArray[Any]) -> dict[str, float]:
    """Return a ratio of totals over agents, with its standard error by the delta method."""
    above = above.astype(float)
    ratio = above.sum() / below.sum()
    error = np.std(above - ratio * below, ddof=1) / below.mean() / len(below) ** 0.5
    return {name: ratio, f"{name}_se": error}
