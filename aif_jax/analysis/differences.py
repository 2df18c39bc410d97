"""Paired differences between two sweeps."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from aif_jax.analysis.results import chosen_measures, open_results, summarise
from aif_jax.errors import InputError
from aif_jax.sweeps import moments
from aif_jax.sweeps.store import Store


def compare(
    first: str | Path, second: str | Path, *, measures: Sequence[str] | None = None
) -> xr.Dataset:
    """Return second less first in the cells that both have: `<measure>` and `<measure>_se`.

    Agents with the same seed and index share a random stream, so their noise largely cancels.
    The attribute `paired` is 0 where that cannot be used: other seeds, or `store: cells`.
    """
    stores = Store.open(first), Store.open(second)
    names = [name for name in stores[0].measures if name in stores[1].measures]
    for store in stores if measures is not None else ():
        names = chosen_measures(store, measures)
    if not names:
        raise InputError(f"{first} and {second} have no measure in common.")
    paired = all(s.agent_measures for s in stores) and len({s.config.seed for s in stores}) == 1
    a, b = _aligned(
        *(open_results(s.path, measures=names) if paired else summarise(s.path) for s in stores)
    )
    result = xr.Dataset({"regime_first": a["regime"], "regime_second": b["regime"]})
    for name in names:
        with np.errstate(invalid="ignore"):
            difference = b[name] - a[name]
        if paired:
            ratio = stores[0].outline.measures[name].per is not None
            by_agent = difference.to_numpy().reshape(-1, a.sizes["agent"]).T
            held = moments.of(by_agent, by_agent, ratio).reshape(-1, *a["regime"].shape)
            mean = held[moments.MEAN]
            error = moments.standard_error(held[moments.VARIANCE], held[moments.COUNT])
        else:
            mean, error = (
                difference.to_numpy(),
                np.hypot(a[f"{name}_se"].data, b[f"{name}_se"].data),
            )
        result[name], result[f"{name}_se"] = (a["regime"].dims, mean), (a["regime"].dims, error)
    return result.assign_attrs(paired=int(paired))


def _aligned(a: xr.Dataset, b: xr.Dataset) -> tuple[xr.Dataset, xr.Dataset]:
    if set(a.dims) != set(b.dims):
        swept = [", ".join(map(str, d["regime"].dims)) or "nothing" for d in (a, b)]
        raise InputError(f"one sweep is over {swept[0]}, and the other over {swept[1]}.")
    if "sample" in a.dims:
        sampled = [
            {k: v.values.tolist() for k, v in d.coords.items() if v.dims == ("sample",)}
            for d in (a, b)
        ]
        if sampled[0] != sampled[1]:
            raise InputError("the two samples have different points. Use one sample and seed.")
    a, b = xr.align(a, b.transpose(*a["regime"].dims, ...), join="inner")
    if not a["regime"].size:
        raise InputError("the two sweeps have no cell in common.")
    # A case's own parameters may be the very thing that differs.
    differing = [
        k
        for k in {*a.coords, *b.coords}
        if k not in a or k not in b or not a[k].variable.equals(b[k].variable)
    ]
    return a.drop_vars(differing, errors="ignore"), b.drop_vars(differing, errors="ignore")
