"""Two questions that Sandved-Smith et al. (2021) leave open, asked of the sound model.

docs/mental-action-questions.md gives the designs. Each has controls whose answer is known.
"""

import numpy as np
import pandas as pd
import xarray as xr

from aif_jax.analysis.papers.conditions import Conditions, contrast, run_conditions, with_errors

_ERRORS_AT_99_PERCENT = 2.576
_LEAST_LOCK_IN = 0.05
_STUCK = 0.9
_LEAST_BIAS = 0.01
_WINDOWS, _EARLY_WINDOWS = 80, 10

_FREE: Conditions = {
    "the paper's tables": {},
    "no return by itself": {"awareness_return": 0},
    "trusts pure noise": {"signal_gamma_A3": 0},
    "no preference": {"awareness_preference": 0},
    "no preference, no return": {"awareness_preference": 0, "awareness_return": 0},
    "control: never changes": {"awareness_preference": 0, "awareness_change": 0},
    "control: always feels aware": {"flattery": 1, "awareness_return": 0},
}
_STARTS: Conditions = {"high": {"starts_high": 1}, "low": {"starts_high": 0}}
_LEARNERS: Conditions = {
    "no forgetting": {},
    "forgetting 0.005": {"forgetting": 0.005},
    "control: attention does nothing": {"gain_focused": 1, "gain_distracted": 1},
}


def lock_in(agents: int = 2048, seed: int = 0, steps: int = 2000) -> pd.DataFrame:
    """Ask whether a free third level locks in, over the second half of a run.

    `start_effect` is the share of time meta-aware after a high start, less that after a low one.
    `stuck` is the share of agents that are nearly always deluded: truly low, and believing high.
    """
    grid = {"variant": _FREE, "start": _STARTS}
    found = run_conditions(
        "mental_action_free", grid, agents, seed=seed, steps=steps, burn_in=steps // 2
    )
    shown = found[["aware", "seems_aware", "deluded", "distracted"]]
    table = with_errors(shown.assign(stuck=1.0 * (found["deluded"] > _STUCK)), ["start", "agent"])
    table = table.merge(contrast(found["aware"].rename("start_effect"), "start"))
    signs = [_beyond(table, name, _LEAST_LOCK_IN) for name in ("start_effect", "stuck")]
    verdicts = np.array(["settles", "undecided", "locks in"])[np.maximum(*signs)]
    return table.to_dataframe().reset_index().assign(verdict=verdicts)


def learning_curves(agents: int = 2048, seed: int = 0, steps: int = 8000) -> xr.Dataset:
    """Follow learners whose attention is steady or wandering for an eighth of the run, then alike.

    `learned` is the mean diagonal of A(1) by `step`, and `bias` is the steady agents' less the
    wanderers'.
    """
    ends = np.arange(1, _WINDOWS + 1) * steps // _WINDOWS
    early = {"early_steps": ends[_EARLY_WINDOWS - 1]}
    habits = {"steady": early | {"early_lapse": 0.02}, "wandering": early | {"early_lapse": 0.5}}
    grid = {"variant": _LEARNERS, "early": habits}
    found = run_conditions(
        "mental_action_learning", grid, agents, seed=seed, steps=steps, windows=_WINDOWS
    )
    A = found["counts_A_sense"] / found["counts_A_sense"].sum("outcomes_sense")
    learned = sum(A.isel(outcomes_sense=i, states_stimulus=i, drop=True) for i in range(2)) / 2
    shown = found[["distracted", "overconfidence"]].assign(learned=learned)
    table = with_errors(shown).merge(contrast(shown["learned"].rename("bias"), "early"))
    table = table.assign_coords(window=ends).rename(window="step")
    return table.assign_attrs(early)


def learning_bias(curves: xr.Dataset) -> pd.DataFrame:
    """Ask whether the early habit left a mark on A(1), and whether it is there at the end."""
    early, final = curves.sel(step=curves.attrs["early_steps"]), curves.isel(step=-1)
    marked, kept = (_beyond(then, "bias", _LEAST_BIAS) for then in (early, final))
    cases = {"lasts": kept == 2, "fades": (marked == 2) & (kept == 0), "none": marked + kept == 0}
    return pd.DataFrame(
        {
            "variant": curves["variant"],
            **{f"early_{name}": early[name] for name in ("bias", "bias_se")},
            **{f"final_{name}": final[name] for name in ("bias", "bias_se")},
            **{f"final_{n}": final[n].mean("early") for n in ("learned", "overconfidence")},
            "verdict": np.select(list(cases.values()), list(cases), "undecided"),
        }
    )


def _beyond(table: xr.Dataset, name: str, least: float) -> np.ndarray:
    """Return 2 where the 99% interval of a size is above `least`, 0 where below, and else 1."""
    size, margin = abs(table[name].values), _ERRORS_AT_99_PERCENT * table[f"{name}_se"].values
    return 1 + (size - margin > least).astype(int) - (size + margin < least)
