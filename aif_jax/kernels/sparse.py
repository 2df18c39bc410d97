"""Large tables that are mostly background, such as moves on a map or a noisy report of a place.

Such a table is one background value for each column, plus a few exceptions in each row. Tempering
keeps that form, since equal entries of a column stay equal. A product with it is then linear in
the number of states, not quadratic.
"""

import dataclasses

import equinox as eqx
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from numpy.typing import NDArray

from aif_jax.kernels.arrays import SHORT_AXIS, interleave, stored, total

_LEAST_SAVING = 4


@dataclasses.dataclass(frozen=True, eq=False)
class Pattern:
    """Where the exceptions are in a table (row, column, action)."""

    background_rows: NDArray[np.int_]
    """(column, action): a row that holds the column's background."""
    columns: NDArray[np.int_]
    """(exception, row, action). A row with too few exceptions repeats a background cell."""


class Sparse(eqx.Module):
    background: Float[Array, "column *batch"]
    excess: Float[Array, "exception row *batch"]


def find_pattern(is_background: NDArray[np.bool_]) -> Pattern | None:
    """Return the pattern of a table (row, column, action), or None if it would save little."""
    width = is_background.shape[1]
    most = max(int((~is_background).sum(1).max()), 1)
    if width <= SHORT_AXIS or most * _LEAST_SAVING > width:
        return None
    exceptions_first = np.argsort(is_background, axis=1, kind="stable")[:, :most]
    return Pattern(is_background.argmax(0), exceptions_first.swapaxes(0, 1))


def compress(table: Float[Array, "row column action *batch"], pattern: Pattern) -> Sparse:
    """Split a table that has this pattern. The action becomes the first batch axis."""
    rows, columns, actions = (np.arange(size) for size in table.shape[:3])
    background = table[pattern.background_rows, columns[:, None], actions[None]]
    cells = table[rows[None, :, None], pattern.columns, actions[None, None]]
    return Sparse(background, cells - background[pattern.columns, actions[None, None]])


def contract_sparse(
    table: Sparse, columns: NDArray[np.int_], vector: Float[Array, "column *batch"]
) -> Float[Array, "row *batch"]:
    """Return Σ_j table[i, j] vector[j]. On no batch axis may both `columns` and `vector` vary."""
    met = interleave(jnp.take(vector, columns[..., None], axis=0, mode="clip"), 2)
    background = stored(total(table.background * vector))[None]
    # An excess below zero can cancel the background to just under 0.
    return jnp.maximum(total(table.excess * met) + background, 0.0)
