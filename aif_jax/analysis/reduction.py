"""Bayesian model reduction: the evidence for a simpler model, from counts already learned.

With ln B the log multivariate beta function, data n have the evidence ln B(a + n) - ln B(a) under
the prior counts a. At a million counts these terms are near 1e7 and differ by a few nats, so
everything here runs in float64, whatever JAX is set to.
"""

from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.special import gammaln

from aif_jax.errors import InputError, unknown

Counts = NDArray[np.float64]

# How the dimensions of a `counts_*` variable begin. Any other, such as `agent`, is a batch.
_TABLE_DIMS = ("outcomes_", "next_states_", "states_", "actions_", "policy")


class Reduction(NamedTuple):
    """Arrays, or `xarray.DataArray`s if the posterior was one."""

    log_evidence: Any
    """ln p(data | reduced) - ln p(data | full), in nats. Above 0 favours the reduced model."""
    posterior: Any
    """The counts that the reduced model would have learned from the same data."""


def reduce_dirichlet(posterior: Any, prior: Any, reduced_prior: Any) -> Reduction:
    """Return the evidence for another prior, one value per column, and the posterior under it.

    Categories are on axis 0, or, for a `counts_*` variable, found by name. A prior is one number,
    one column for all, or a whole table. A count of 0 rules its category out, so the evidence is
    -inf if the reduced prior rules out something that happened.
    """
    layout = _Layout(posterior)
    full, seen = _prior_and_data(layout, posterior, prior)
    reduced = layout.read("reduced_prior", reduced_prior)
    evidence = _log_evidence(reduced, seen) - _log_evidence(full, seen)
    return Reduction(layout.label(evidence, [0]), layout.label(reduced + seen, []))


def reduce_parent(
    posterior: Any, prior: Any, parent: str | int, reduced_prior: Any = None
) -> Reduction:
    """Return the evidence that a table does not depend on one parent, and the table without it.

    In the reduced model, the columns that differ only in that parent are one column. The evidence
    is for the whole table: one number, or one for each agent and window of a `counts_*` variable.

    Args:
        posterior: Learned counts (child, *parents), or a `counts_*` variable.
        prior: The counts that learning began with. See `prior_counts`.
        parent: The name of a factor or control, or for a plain array the parent's axis.
        reduced_prior: Counts for the table without that parent. By default, the mean of `prior`
            over it.
    """
    layout = _Layout(posterior)
    full, seen = _prior_and_data(layout, posterior, prior)
    axis = layout.axis_of(parent)
    pooled = seen.sum(axis)
    if reduced_prior is None:
        reduced = full.mean(axis)
    else:
        reduced = _Layout(layout.label(pooled, [axis])).read("reduced_prior", reduced_prior)
    by_column = _log_evidence(reduced, pooled) - _log_evidence(full, seen).sum(axis - 1)
    evidence = by_column.sum(tuple(range(layout.rank - 2)))
    return Reduction(
        layout.label(evidence, list(range(layout.rank))), layout.label(reduced + pooled, [axis])
    )


def _log_evidence(prior: Counts, seen: Counts) -> Counts:
    """Return ln B(prior + seen) - ln B(prior) for each column."""

    def log_rise(start: Counts, by: Counts) -> Counts:
        allowed = np.where(start > 0, start, 1.0)
        return np.where((start > 0) | (by == 0), gammaln(allowed + by) - gammaln(allowed), -np.inf)

    return log_rise(prior, seen).sum(0) - log_rise(prior.sum(0), seen.sum(0))


def _prior_and_data(layout: "_Layout", posterior: Any, prior: Any) -> tuple[Counts, Counts]:
    after, before = layout.read("posterior", posterior), layout.read("prior", prior)
    is_single = np.float32 in (getattr(counts, "dtype", None) for counts in (posterior, prior))
    rounding = 2 * np.finfo(np.float32 if is_single else np.float64).eps * before
    seen = np.where(np.abs(after - before) <= rounding, 0.0, after - before)
    for bad, problem in [
        (seen < 0, "but data can only add counts. Are the two swapped?"),
        ((seen > 0) & (before == 0), "which rules it out."),
    ]:
        if bad.any():
            cell = tuple(np.argwhere(bad)[0].tolist())
            found = f"entry {list(cell)} is {after[cell]:g} and its prior is {before[cell]:g}"
            raise InputError(f"{found}, {problem}", ("posterior",))
    return before, seen


class _Layout:
    """Reads counts as arrays (child, *parents, *batch), and labels results as the posterior was."""

    def __init__(self, posterior: Any) -> None:
        self.labelled = posterior if isinstance(posterior, xr.DataArray) else None
        dims = [] if self.labelled is None else [str(dim) for dim in self.labelled.dims]
        table = [dim for start in _TABLE_DIMS[:2] for dim in dims if dim.startswith(start)]
        table += [dim for dim in dims if dim.startswith(_TABLE_DIMS[2:])]
        self.dims = table + [dim for dim in dims if dim not in table]
        self.shape = self._array("posterior", posterior).shape
        self.rank = len(table) or len(self.shape)
        if not self.shape or 0 in self.shape:
            raise InputError("expected counts with categories on axis 0.", ("posterior",))

    def _array(self, name: str, counts: Any) -> Counts:
        try:
            if self.labelled is not None and isinstance(counts, xr.DataArray):
                aligned = xr.align(counts, self.labelled, join="exact")[0]
                counts = aligned.broadcast_like(self.labelled).transpose(*self.dims)
            return np.asarray(counts, np.float64)
        except (TypeError, ValueError):
            problem = "expected an array of numbers, with no axes or labels but the posterior's."
            raise InputError(problem, (name,)) from None

    def read(self, name: str, counts: Any) -> Counts:
        """Return checked counts in the posterior's shape."""
        array = self._array(name, counts)
        if array.shape not in ((), self.shape[:1], self.shape[: self.rank], self.shape):
            problem = f"has shape {array.shape}, but the table has {self.shape[: self.rank]}."
            raise InputError(problem, (name,))
        if (bad := ~(np.isfinite(array) & (array >= 0))).any():
            cell = tuple(np.argwhere(bad)[0].tolist())
            problem = f"entry {list(cell)} is {array[cell]:g}; it must be finite and 0 or more."
            raise InputError(problem, (name,))
        padded = array.reshape(array.shape + (1,) * (len(self.shape) - array.ndim))
        whole = np.broadcast_to(padded, self.shape)
        if (whole.sum(0) == 0).any():
            raise InputError("every column needs a count above 0.", (name,))
        return whole

    def axis_of(self, parent: str | int) -> int:
        """Return the axis of a parent, given by its name, its dimension's name or its axis."""
        axes: dict[str | int, int] = {axis: axis for axis in range(1, self.rank)}
        if self.labelled is not None:
            parents = {dim: axis for axis, dim in enumerate(self.dims[: self.rank]) if axis}
            axes = {dim.partition("_")[2] or dim: axis for dim, axis in parents.items()}
            if parent in parents:
                return parents[str(parent)]
        if parent not in axes:
            raise unknown("parent", parent, map(str, axes), ("parent",))
        return axes[parent]

    def label(self, array: Counts, dropped: list[int]) -> Any:
        """Give a result the posterior's labels and order, less the axes that it has lost."""
        if self.labelled is None:
            return array
        like = self.labelled.isel({self.dims[axis]: 0 for axis in dropped}, drop=True)
        dims = [dim for dim in self.dims if dim in like.dims]
        return xr.DataArray(array, like.coords, dims).transpose(*like.dims)
