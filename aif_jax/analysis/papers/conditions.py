"""Run a model under named conditions, and give means with their standard errors (`_se`).

Every agent has its own random stream, so conditions are independent.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from aif_jax.batch.simulation import simulate
from aif_jax.models.catalogue import builtin

Conditions = Mapping[str, Mapping[str, float]]
"""For each label, the parameters that it sets."""


def run_conditions(
    name: str, grid: Mapping[str, Conditions], agents: int, **settings: Any
) -> xr.Dataset:
    """Run every combination of conditions in one call, and return it by those and by `agent`."""
    model = builtin(name)
    cells = pd.MultiIndex.from_product(list(map(list, grid.values())), names=list(grid))
    changes = [
        {n: v for axis, label in zip(grid, cell, strict=True) for n, v in grid[axis][label].items()}
        for cell in cells
    ]
    resolved = [model.resolve(change) for change in changes]
    changed = sorted(set().union(*changes))
    params = {n: np.repeat([values[n] for values in resolved], agents) for n in changed}
    found = simulate(model, agents=len(cells) * agents, params=params, **settings)
    sizes = (*map(len, grid.values()), agents)
    return xr.Dataset(
        {
            variable: ((*grid, *v.dims), v.values.reshape(*sizes, *v.shape[1:]))
            for variable, v in found.items()
        },
        {axis: list(conditions) for axis, conditions in grid.items()},
    )


def with_errors(found: xr.Dataset, over: str | list[str] = "agent") -> xr.Dataset:
    """Return each mean, followed by its error. An agent with nothing to measure is left out."""
    count, mean = found.count(over), found.mean(over)
    squares = ((found - mean) ** 2).sum(over)
    errors = (squares / (count - 1).where(count > 1) / count) ** 0.5
    parts = {"": mean, "_se": errors}
    return xr.Dataset({f"{n}{suffix}": part[n] for n in found for suffix, part in parts.items()})


def contrast(values: xr.DataArray, between: str) -> xr.Dataset:
    """Return the first condition's mean less the second's, and its error."""
    first, second = (values.isel({between: index}, drop=True) for index in range(2))
    return with_errors((first - second).to_dataset())
