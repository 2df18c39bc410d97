"""The part of a sweep that a figure or the page shows: all of it, or an even thinning."""

import dataclasses
import math
from collections.abc import Mapping

import numpy as np

from aif_jax.sweeps import designs
from aif_jax.sweeps.config import Range
from aif_jax.sweeps.store import Store


@dataclasses.dataclass(frozen=True)
class Axis:
    """Something that cells can be placed along."""

    name: str
    label: str
    dim: str
    """The design's dimension that it runs along. A sample's parameters share one."""
    values: np.ndarray
    ticks: list[str] | None = None
    """Each value's text, where the values are a list and not a scale."""
    log: bool = False

    def text(self, index: int) -> str:
        return self.ticks[index] if self.ticks else f"{self.values[index]:.3g}"


def sizes_of(store: Store) -> dict[str, int]:
    """Return the design's dimensions. A lone cell gets one, so that it can be drawn."""
    return designs.sizes(store.config) or {"cell": 1}


def spread(size: int, count: int) -> np.ndarray:
    """Return at most `count` evenly spread indices: both ends, or the middle alone."""
    if count == 1:
        return np.array([size // 2])
    return np.linspace(0, size - 1, min(size, count)).round().astype(int)


def thinned(sizes: Mapping[str, int], most: int) -> dict[str, int]:
    """Shorten the longest dimensions until they hold at most `most` places between them."""
    counts = dict(sizes)
    while math.prod(counts.values()) > most:
        longest = max(counts, key=lambda dim: counts[dim])
        counts[longest] = counts[longest] * 49 // 50
    return counts


class View:
    """Columns of the summary, gathered into arrays over some values of each dimension."""

    def __init__(self, store: Store, counts: Mapping[str, int]) -> None:
        sizes, design = sizes_of(store), store.design
        # Any leading part of a sample is itself evenly spread.
        kept = {
            dim: np.arange(min(size, counts[dim])) if dim == "sample" else spread(size, counts[dim])
            for dim, size in sizes.items()
        }
        mesh, shape = np.ix_(*kept.values()), tuple(sizes.values())
        self.store, self.dims = store, list(sizes)
        self.cells = design.owners.reshape(shape)[mesh]
        self.simulated = design.position[self.cells] == np.ravel_multi_index(mesh, shape)
        self.is_thinned = self.cells.shape != shape
        self.axes = [axis for dim in self.dims for axis in self._axes_along(dim, kept[dim])]
        self.columns: dict[str, np.ndarray] = {}

    def collect(self, cells: slice, columns: Mapping[str, np.ndarray]) -> None:
        """Keep what this view shows of a chunk."""
        places = np.flatnonzero((self.cells >= cells.start) & (self.cells < cells.stop))
        rows = self.cells.ravel()[places] - cells.start
        for name, column in columns.items():
            if name not in self.columns:
                self.columns[name] = np.empty(self.cells.shape, column.dtype)
            self.columns[name].ravel()[places] = column[rows]

    def _axes_along(self, dim: str, kept: np.ndarray) -> list[Axis]:
        config = self.store.config
        if dim in config.sweep:
            given = config.sweep[dim]
            values = designs.axis_values(given)[kept]
            if isinstance(given, Range):
                return [Axis(dim, self._label(dim), dim, values, log=given.scale == "log")]
            return [Axis(dim, self._label(dim), dim, values, [f"{value:g}" for value in values])]
        if dim == "sample" and config.sample:
            cells = np.moveaxis(self.cells, self.dims.index(dim), 0).reshape(len(kept), -1)[:, 0]
            swept = self.store.design.values
            return [
                Axis(name, self._label(name), dim, swept[name][cells], log=interval.scale == "log")
                for name, interval in config.sample.ranges.items()
            ]
        labels = config.case_labels or ["the one cell"]
        return [Axis(dim, "", dim, kept, [labels[index] for index in kept])]

    def _label(self, name: str) -> str:
        return self.store.outline.parameters[name].symbol or name
