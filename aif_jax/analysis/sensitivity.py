"""Sobol indices: how much of each measure's variance each parameter explains."""

from pathlib import Path

import numpy as np
import xarray as xr

from aif_jax.analysis.resampling import RESAMPLES
from aif_jax.analysis.summary import all_means
from aif_jax.errors import InputError
from aif_jax.sweeps.store import Store


def sobol_indices(folder: str | Path) -> xr.Dataset:
    """Return `first_order` and `total_order` by (`measure`, `parameter`), with 95% intervals.

    The sweep must have `sample: {method: sensitivity}`. The intervals, `*_low` and `*_high`,
    resample its points. A measure that is constant, or undefined somewhere, has NaN.
    """
    store = Store.open(folder)
    sample = store.config.sample
    if not sample or sample.method != "sensitivity":
        raise InputError("Sobol indices need a sweep with 'sample: {method: sensitivity}'.")
    if any((block.agents_done < store.config.agents).any() for block in store.blocks(())):
        raise InputError(f"the sweep in {folder} is not finished. Run it again to resume.")
    means = np.array(list(all_means(store, store.measures).values()), float)
    means = means.reshape(len(means), -1, sample.points).swapaxes(0, 1)
    with np.errstate(invalid="ignore"):
        usable = np.ptp(means[:2], axis=(0, 2)) > 1e-6 * np.abs(means).max(axis=(0, 2))
    drawn = np.random.default_rng(0).integers(sample.points, size=(RESAMPLES, sample.points))
    indices = np.full((3, 2, len(usable), len(sample.ranges)), np.nan)
    if usable.any():
        means = means[:, usable]
        resampled = [_indices(means[..., points]) for points in drawn]
        indices[:, :, usable] = [_indices(means), *np.quantile(resampled, [0.025, 0.975], axis=0)]
    variables = {
        f"{order}{end}": (("measure", "parameter"), indices[i, j])
        for j, order in enumerate(("first_order", "total_order"))
        for i, end in enumerate(("", "_low", "_high"))
    }
    return xr.Dataset(variables, {"measure": store.measures, "parameter": list(sample.ranges)})


def _indices(means: np.ndarray) -> np.ndarray:
    """Go from (A | B | each mixture, measure, point) to (order, measure, parameter)."""
    from scipy import stats

    outputs = {"f_A": means[0].copy(), "f_B": means[1].copy(), "f_AB": means[2:].copy()}
    found = stats.sobol_indices(func=outputs, n=means.shape[-1])
    return np.reshape([found.first_order, found.total_order], (2, means.shape[1], -1))
