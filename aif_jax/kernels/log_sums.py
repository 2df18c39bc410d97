"""Sums of probabilities that are held as logarithms, with no underflow however small they are."""

from collections.abc import Iterable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int
from numpy.typing import NDArray

from aif_jax.kernels.arrays import contract, largest, merge_leading, pick, stored, total
from aif_jax.kernels.elementary import exp_of_negative, log_of_positive
from aif_jax.kernels.information import safe_log

LOG_ZERO = -1e9
"""Stands for ln 0, and unlike -inf keeps gradients finite."""
RULED_OUT = -1e6
"""A logarithm below this is `LOG_ZERO`, perhaps scaled by a gate."""

_MIXING = 1e-20
"""With every entry above this, the largest term of a product outweighs any that underflows."""


def exact_log(probability: Array) -> Array:
    """Return ln p, with `LOG_ZERO` where p is 0."""
    return jnp.where(probability > 0, safe_log(probability), LOG_ZERO)


def log_sum(logs: Array, axes: Iterable[int]) -> Array:
    """Return ln Σ exp over these axes, which stay with size 1."""
    summed = [axis for axis in sorted(axes) if logs.shape[axis] > 1]
    if not summed:
        return logs
    terms = merge_leading(jnp.moveaxis(logs, summed, range(len(summed))), len(summed))
    peak = _peak(terms)
    mass = stored(total(exp_of_negative(terms - peak[None])))
    return jnp.expand_dims(stored(peak + log_of_positive(mass)), summed)


def log_product(
    tables: NDArray[np.float64], choice: Int[Array, " #agent"], logs: Float[Array, "column *batch"]
) -> Float[Array, "row *batch"]:
    """Return ln Σ_j tables[choice, i, j] exp(logs[j]), for tables that are known when compiling.

    Tables without zeros are one matrix product for all agents. Of others, only the entries that
    are not zero are visited.
    """
    batch = (1,) * (logs.ndim - 1)
    if (tables > _MIXING).all():
        peak = _peak(logs)
        rows = jnp.asarray(tables.reshape(-1, len(logs), *batch), float)
        products = contract(rows, stored(exp_of_negative(logs - peak[None])))
        chosen = pick(products.reshape(len(tables), -1, *products.shape[1:]), choice)
        return stored(log_of_positive(chosen) + peak[None])
    most = (tables > 0).sum(-1).max()
    columns = np.argsort(tables <= 0, axis=-1, kind="stable")[..., :most].swapaxes(1, 2)
    entries = np.take_along_axis(tables.swapaxes(1, 2), columns, 1)
    weights = exact_log(jnp.asarray(entries.reshape(*entries.shape, *batch), float))
    return log_sum(pick(logs[columns] + weights, choice), [0])[0]


def _peak(logs: Array) -> Array:
    return stored(jax.lax.stop_gradient(largest(logs)))
