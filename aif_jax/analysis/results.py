"""Stored results as xarray datasets, with a grid unstacked into its parameters."""

import math
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import psutil
import xarray as xr
from rich.filesize import decimal

from aif_jax.analysis.regimes import Rules, RuleSource
from aif_jax.analysis.summary import Summary, cell_means, cell_regimes
from aif_jax.errors import InputError, unknown
from aif_jax.sweeps import designs
from aif_jax.sweeps.store import Store


def open_results(
    folder: str | Path, *, measures: Sequence[str] | None = None, rules: RuleSource = None
) -> xr.Dataset:
    """Load a sweep: each measure by the swept parameters and `agent`, and `regime` by name.

    A sweep with `store: cells` has each cell's mean instead. Cells that are not simulated yet are
    NaN, in the regime "missing". `rules` classifies by other rules than the sweep's own.
    """
    store = Store.open(folder)
    names, ruled = chosen_measures(store, measures), Rules.of(store.outline, rules)
    per_cell = (store.config.agents,) if store.agent_measures else ()
    _check_memory(store, len(names) * math.prod(per_cell))
    columns = {name: np.empty((store.cells, *per_cell), store.header.dtype) for name in names}
    columns |= {name: np.empty(store.cells, np.int32) for name in ("regime", "agents_done")}
    damaged = 0
    for block in store.blocks(names):
        held = block.by_agent or cell_means(store, block)
        held |= {"regime": cell_regimes(store, block, ruled), "agents_done": block.agents_done}
        damaged += block.damaged
        for name, column in columns.items():
            column[block.cells] = held[name]
    _warn_of_damage(store, damaged)
    return unstacked(store, columns, ruled)


def summarise(folder: str | Path, *, rules: RuleSource = None) -> xr.Dataset:
    """Return the columns of summary.csv, by the swept parameters."""
    store = Store.open(folder)
    summary = Summary(store, Rules.of(store.outline, rules))
    _check_memory(store, 2 * len(store.measures) + 3 * len(summary.rules.names))
    columns = {}
    for cells, part in summary:
        for name, values in part.items():
            if name not in columns:
                columns[name] = np.empty(store.cells, values.dtype)
            columns[name][cells] = values
    _warn_of_damage(store, summary.damaged)
    return unstacked(store, columns, summary.rules)


def chosen_measures(store: Store, measures: Sequence[str] | None) -> list[str]:
    if measures is None:
        return store.measures
    names = [measures] if isinstance(measures, str) else list(measures)
    for name in set(names) - set(store.measures):
        raise unknown("measure", name, store.measures)
    return names


def unstacked(store: Store, columns: Mapping[str, np.ndarray], rules: Rules) -> xr.Dataset:
    """Arrange columns by cell into the design's dimensions.

    Where refinement left a place out, its regime is the nearest cell's and the rest is empty.
    """
    design, config = store.design, store.config
    dims, owners = list(designs.sizes(config)), design.owners
    skipped = design.position[owners.ravel()] != np.arange(owners.size)
    variables = {}
    for name, column in columns.items():
        if name == "regime":
            column = np.array(rules.names, object)[column]
        if skipped.any():
            column = column[owners.ravel()]
            if name != "regime":
                column[skipped] = np.nan if column.dtype.kind == "f" else 0
        about = store.outline.measures.get(name)
        variables[name] = xr.Variable(
            [*dims, "agent"][: len(dims) + column.ndim - 1],
            column.reshape(owners.shape + column.shape[1:]),
            {"units": about.unit, "long_name": about.about} if about else {},
        )
    dataset = xr.Dataset(variables, _coordinates(store), store.header.as_attributes())
    if "agent" in dataset.dims:
        dataset.coords["agent"] = np.arange(config.agents)
    return dataset


def _coordinates(store: Store) -> dict[str, xr.Variable]:
    config, design = store.config, store.design
    coordinates = {
        name: xr.Variable(name, designs.axis_values(a)) for name, a in config.sweep.items()
    }
    if config.cases:
        coordinates["case"] = xr.Variable("case", config.case_labels)
    for name in design.values.keys() - config.sweep.keys():
        values = xr.Variable(list(designs.sizes(config)), design.values[name][design.owners])
        constant = [dim for dim in values.dims if (values == values.isel({dim: 0})).all()]
        coordinates[name] = values.isel({dim: 0 for dim in constant if dim in config.sweep})
    return coordinates


def _check_memory(store: Store, numbers_per_cell: int) -> None:
    places = math.prod(designs.sizes(store.config).values())
    needed = places * numbers_per_cell * np.dtype(store.header.dtype).itemsize
    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"these results need {decimal(needed)} of memory, and {decimal(free)} is free. "
            f"Pass fewer `measures`, or read {store.path} in parts with xarray.open_zarr."
        )


def _warn_of_damage(store: Store, chunks: int) -> None:
    if chunks:
        problem = f"{chunks} chunk(s) of {store.path} are damaged, and read as missing."
        warnings.warn(f"{problem} Run the sweep again to repair them.", stacklevel=3)
