"""The simulations of Fleming (2020), and his thought experiment about closed eyes."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from aif_jax.analysis.papers.conditions import with_errors
from aif_jax.models.hoss.inference import infer

FAR_MEANS = np.array([[3.5, 7], [7, 3.5], [3.5, 3.5]])
"""Of Figure 3."""
MEANS = np.array([[0.5, 1.5], [1.5, 0.5], [0.5, 0.5]])
"""Of Figures 4 and 5."""
CLOSED_PRECISION = 0.05
"""Our choice: the paper gives no numbers for closed eyes."""

_GAMMAS = np.linspace(0.1, 10, 6)
_TRIALS_A_STATE = 200
_DIVERGENCES = ("kl_content", "kl_awareness")


def feature_map(means: NDArray[np.float64] = MEANS, top: float = 2, **eyes: Any) -> xr.Dataset:
    """Return the beliefs on a grid of 201 × 201 samples, from 0 to `top`, by `x2` and `x1`."""
    axis = np.linspace(0, top, 201)
    found = infer(np.stack(np.meshgrid(axis, axis), -1), means, **eyes)
    maps = {name: getattr(found, name) for name in ("seen", "confidence", *_DIVERGENCES)}
    maps |= {"present": found.awareness[..., 1]}
    return xr.Dataset({n: (("x2", "x1"), v) for n, v in maps.items()}, {"x1": axis, "x2": axis})


def updates_by_report(grid: xr.Dataset) -> pd.DataFrame:
    """Return both divergences averaged over the seen and the unseen part of a map."""
    parts = {"unseen": grid["seen"] <= 0.5, "seen": grid["seen"] > 0.5}
    return pd.DataFrame(
        {"report": report, **{name: grid[name].values[part].mean() for name in _DIVERGENCES}}
        for report, part in parts.items()
    )


def masking(subjects: int = 1024, seed: int = 0) -> pd.DataFrame:
    """Run the experiment of Figure 5C: 200 trials of each state, at each of six precisions.

    As in the paper, `kl_content_seen` averages a subject's mean over hits and its mean over false
    alarms, however rare either is. The columns that end in `_pooled` weigh every trial alike.
    """
    rows = []
    for index, gamma in enumerate(_GAMMAS):
        rng, variance = np.random.default_rng([seed, index]), gamma**-0.5
        noise = rng.standard_normal((subjects, len(MEANS), _TRIALS_A_STATE, 2))
        found = infer(MEANS[:, None] + variance**0.5 * noise, MEANS, variance)
        seen = found.seen > 0.5
        each = {"hit_rate": seen[:, :-1].mean((1, 2)), "false_alarm_rate": seen[:, -1].mean(1)}
        for name in _DIVERGENCES:
            for report, said in (("seen", seen), ("unseen", ~seen)):
                sums, counts = _by_presence(getattr(found, name) * said), _by_presence(said)
                each[f"{name}_{report}"] = (sums / counts).mean(0)
                each[f"{name}_{report}_pooled"] = sums.sum(0) / counts.sum(0)
        means = with_errors(xr.Dataset({name: ("agent", v) for name, v in each.items()}))
        rows.append({"gamma": gamma, **{name: float(v) for name, v in means.items()}})
    return pd.DataFrame(rows)


def _by_presence(trials: NDArray[Any]) -> NDArray[np.float64]:
    """Return each subject's total over the stimuli, and over the blanks."""
    return np.stack([trials[:, :-1].sum((1, 2)), trials[:, -1].sum(1)])


def eyes() -> pd.DataFrame:
    """Return the beliefs after one faint flash, as the body's report runs from closed to open."""
    p_open = np.linspace(0, 1, 101)
    found = infer(MEANS[0], MEANS, p_open=p_open, closed_precision=CLOSED_PRECISION)
    columns = ("closed_absent", "closed_present", "open_absent", "open_present")
    return pd.DataFrame(
        {"p_open": p_open, **dict(zip(columns, found.joint.reshape(-1, 4).T, strict=True))}
    )
