"""The cells of a sweep: grids, listed cases, samples, and the parts of a grid that are refined."""

import dataclasses
import functools
import math

import numpy as np
from numpy.typing import NDArray

from aif_jax.errors import InputError
from aif_jax.generative.description import CLOCK, Description
from aif_jax.sweeps.config import Axis, Config, Range, Sample

Indices = NDArray[np.int64]
Columns = dict[str, NDArray[np.float64]]


@dataclasses.dataclass(frozen=True)
class Design:
    """The simulated cells, in order."""

    config: Config
    position: Indices
    """Each cell's flat index in the full product of `sizes`. Refinement leaves gaps."""
    values: Columns
    """Each swept parameter, by cell."""

    def __len__(self) -> int:
        return len(self.position)

    @functools.cached_property
    def owners(self) -> Indices:
        """For each place in the full product, the cell that is there or else nearest to it."""
        shape = tuple(sizes(self.config).values())
        cells = np.full(math.prod(shape), -1)
        cells[self.position] = np.arange(len(self))
        cells = cells.reshape(shape)
        if cells.size == len(self):
            return cells
        from scipy import ndimage

        # A listed axis is never refined, so a cell stands in only for its own slice of it.
        spacing = [1 if isinstance(a, Range) else sum(shape) for a in self.config.sweep.values()]
        nearest = ndimage.distance_transform_edt(
            cells < 0, spacing, return_distances=False, return_indices=True
        )
        return cells[tuple(np.asarray(nearest))]

    @functools.cached_property
    def weights(self) -> Indices:
        """How many places each cell stands for."""
        return np.bincount(self.owners.ravel(), minlength=len(self))

    def cells_in(self, other: "Design") -> Indices:
        """Return, for each cell, the cell of `other` with the same parameters, or -1."""
        import pandas as pd

        if not self.values:
            return np.zeros(len(self), int)
        theirs = pd.DataFrame(other.values).drop_duplicates().reset_index(names="(cell)")
        matched = pd.DataFrame(self.values).merge(theirs, how="left", on=list(self.values))
        return matched["(cell)"].fillna(-1).to_numpy(int)


def sizes(config: Config) -> dict[str, int]:
    """Return the length of each dimension of the design, without building it."""
    return {
        **({"case": len(config.cases)} if config.cases else {}),
        **({"sample": config.sample.size} if config.sample else {}),
        **{name: a.points if isinstance(a, Range) else len(a) for name, a in config.sweep.items()},
    }


def axis_values(axis: Axis) -> NDArray[np.float64]:
    """Return a grid axis. Ranges are rounded to 12 digits, so that 4 is 4 in any grid."""
    if not isinstance(axis, Range):
        return np.array(axis, float)
    values = axis.at(np.linspace(0, 1, axis.points))
    if axis.scale == "linear":
        values[np.abs(values) < 1e-14 * np.abs(values).max()] = 0
    return np.array([float(f"{value:.12g}") for value in values.tolist()])


def lattice(config: Config, stride: int) -> tuple[Indices, ...]:
    """Return an open mesh of every `stride`-th value of each range, and its last."""
    kept = [
        np.union1d(np.arange(0, len(axis), stride if isinstance(axis, Range) else 1), len(axis) - 1)
        for axis in config.sweep.values()
    ]
    return np.ix_(*kept)


def build(config: Config, model: Description, position: Indices | None = None) -> Design:
    """Build the cells at `position`: by default all of them, or refinement's first pass."""
    dimensions = sizes(config)
    shape = tuple(dimensions.values())
    if position is None and config.refine:
        position = np.ravel(np.ravel_multi_index(lattice(config, 2**config.refine.levels), shape))
    elif position is None:
        position = np.arange(math.prod(shape))
    tables = {name: {name: axis_values(axis)} for name, axis in config.sweep.items()}
    tables["case"] = _case_columns(config)
    tables["sample"] = _sample_columns(config.sample, config.seed, model) if config.sample else {}
    indices = np.unravel_index(position, shape) if shape else ()
    values = {
        name: column[index]
        for dimension, index in zip(dimensions, indices, strict=True)
        for name, column in tables[dimension].items()
    }
    return Design(config, position, _with_defaults(values, config, model))


def _case_columns(config: Config) -> Columns:
    """Return the cases' parameters, NaN where a case leaves one to the model."""
    names = dict.fromkeys(name for case in config.cases for name in case.params)
    filled = [config.params | case.params for case in config.cases]
    return {name: np.array([case.get(name, np.nan) for case in filled]) for name in names}


def _with_defaults(values: Columns, config: Config, model: Description) -> Columns:
    """Replace NaN by the parameter's default, which may follow other parameters of the cell."""
    filled = dict(values)
    for name in model.parameter_order:
        if name in filled and np.isnan(filled[name]).any():
            others = {key: v for key, v in (config.params | filled).items() if key != name}
            if set(CLOCK) & model.sources([name], others):
                problem = f"{name} changes over time where it is not set. Set it in all or none."
                raise InputError(problem, ("cases",))
            filled[name] = np.where(
                np.isnan(filled[name]), model.resolve(others)[name], filled[name]
            )
    return filled


def _sample_columns(sample: Sample, seed: int, model: Description) -> Columns:
    columns = {}
    for (name, interval), unit in zip(sample.ranges.items(), _unit(sample, seed).T, strict=True):
        if model.parameters[name].structural:
            low, high = sorted((interval.start, interval.stop))
            widened = interval.model_copy(update={"start": low, "stop": high + 1})
            columns[name] = np.floor(widened.at(unit)).clip(low, high)
        else:
            columns[name] = interval.at(unit)
    return columns


def _unit(sample: Sample, seed: int) -> NDArray[np.float64]:
    """Return the sample in the unit cube, by (point, parameter)."""
    from scipy.stats import qmc

    count = len(sample.ranges)
    if sample.method == "latin_hypercube":
        return qmc.LatinHypercube(count, rng=seed).random(sample.points)
    if sample.method == "sobol":
        return qmc.Sobol(count, rng=seed).random(sample.points)
    # Saltelli's scheme: A, B, then A with each column in turn taken from B.
    a, b = np.hsplit(qmc.Sobol(2 * count, rng=seed).random(sample.points), 2)
    return np.concatenate([a, b, *(np.where(swap, b, a) for swap in np.eye(count, dtype=bool))])
