"""Sums, products and look-ups over leading axes, in the forms that XLA compiles well.

The batch axes of all arguments have one rank and broadcast. Keeping them last lets one vector
instruction serve many agents, however few states a table has.
"""

import functools
import math
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, Shaped

# LLVM unrolls a sum up to about this long, and only then vectorises the batch around it.
SHORT_AXIS = 16


def stored(value: Array) -> Array:
    """Compute `value` once. Otherwise XLA may recompute it inside every loop that reads it."""
    return jax.lax.optimization_barrier(value)


def total(terms: Float[Array, "term *batch"]) -> Float[Array, " *batch"]:
    """Sum over the first axis."""
    return _fold(terms, jnp.sum, jnp.add)


def largest(terms: Float[Array, "term *batch"]) -> Float[Array, " *batch"]:
    """Take the maximum over the first axis."""
    return _fold(terms, jnp.max, jnp.maximum)


def _fold(terms: Array, reduce: Callable[..., Array], combine: Callable[..., Array]) -> Array:
    size = len(terms)
    if size <= SHORT_AXIS:
        return reduce(terms, axis=0)
    group = max(n for n in range(1, SHORT_AXIS + 1) if size % n == 0)
    if group > 1:
        grouped = terms.reshape(group, size // group, *terms.shape[1:])
        return _fold(stored(reduce(grouped, axis=0)), reduce, combine)
    return combine(_fold(terms[:-1], reduce, combine), terms[-1])


def merge_leading(array: Shaped[Array, "..."], axes: int) -> Shaped[Array, "merged *batch"]:
    """Flatten the first `axes` axes into one."""
    return array.reshape(-1, *array.shape[axes:])


def contract(
    table: Float[Array, "row column *#batch"], vector: Float[Array, "column *#batch"]
) -> Float[Array, "row *batch"]:
    """Return Σ_j table[i, j] vector[j]."""
    rows, columns, *table_batch = table.shape
    reuse = math.prod(v for t, v in zip(table_batch, vector.shape[1:], strict=True) if t == 1)
    if columns > SHORT_AXIS and rows > 1 and reuse >= 4:
        return jnp.einsum("ij...,j...->i...", table, vector, precision="highest")
    return total(jnp.moveaxis(table, 1, 0) * vector[:, None])


def average(
    table: Float[Array, "*axes"], beliefs: Sequence[Float[Array, "_state *#batch"]]
) -> Float[Array, "..."]:
    """Average a table (*rows, *parents, *batch) over independent beliefs about its parents."""
    if not beliefs:
        return table
    batch_rank = beliefs[0].ndim - 1
    first = table.ndim - batch_rank - len(beliefs)
    remaining = list(beliefs)
    while remaining:
        # The belief with the smallest batch goes first, while the table is still large.
        parent = min(range(len(remaining)), key=lambda i: math.prod(remaining[i].shape[1:]))
        moved = jnp.moveaxis(table, first + parent, -batch_rank - 1)
        kept = moved.shape[: -batch_rank - 1]
        result = contract(merge_leading(moved, len(kept)), remaining.pop(parent))
        table = stored(result.reshape(*kept, *result.shape[1:]))
    return table


def outer(beliefs: Sequence[Float[Array, "_state *#batch"]]) -> Float[Array, "..."]:
    """Return the joint (*states, *batch) of independent beliefs."""
    placed = [place(belief, [axis], len(beliefs)) for axis, belief in enumerate(beliefs)]
    return functools.reduce(jnp.multiply, placed)


def place(array: Array, axes: Sequence[int], rank: int) -> Array:
    """Move the leading axes to positions `axes` among `rank`, with size 1 at the others."""
    order = sorted(range(len(axes)), key=axes.__getitem__)
    ordered = array.transpose(*order, *range(len(axes), array.ndim))
    return jnp.expand_dims(ordered, [axis for axis in range(rank) if axis not in axes])


def sum_axes(array: Array, axes: Sequence[int]) -> Array:
    """Sum over several axes."""
    if not axes:
        return array
    return total(merge_leading(jnp.moveaxis(array, axes, range(len(axes))), len(axes)))


def choose(options: Sequence[Array], index: Int[Array, " *#batch"]) -> Array:
    """Return each agent's own option. Selects vectorise where a gather would not."""
    chosen = options[0]
    for position, option in enumerate(options[1:], start=1):
        chosen = jnp.where(_like(index, option) == position, option, chosen)
    return chosen


def pick(table: Shaped[Array, "*axes"], index: Int[Array, " *#batch"], axis: int = 0) -> Array:
    """Return the slice of `table` at each agent's own index along `axis`."""
    if table.shape[axis] <= SHORT_AXIS:
        return choose(jnp.unstack(table, axis=axis), index)
    taken = jnp.take_along_axis(table, _like(index, table), axis, mode="promise_in_bounds")
    return taken.squeeze(axis)


def column(
    table: Shaped[Array, "row *axes"], indices: Sequence[Int[Array, " *#batch"]]
) -> Shaped[Array, "row *batch"]:
    """Return table[:, i, j, ...] at each agent's own indices."""
    if not indices:
        return table
    sizes = table.shape[1 : 1 + len(indices)]
    flat = sum(index * math.prod(sizes[axis + 1 :]) for axis, index in enumerate(indices))
    merged = table.reshape(len(table), math.prod(sizes), *table.shape[1 + len(indices) :])
    return pick(merged, jnp.asarray(flat), axis=1)


def one_hot(index: Int[Array, " *batch"], size: int) -> Float[Array, "size *batch"]:
    """Return the indicator vector of an index: all zeros if it is negative."""
    return jax.nn.one_hot(index, size, axis=0)


def _like(index: Array, array: Array) -> Array:
    return jnp.expand_dims(index, range(array.ndim - index.ndim))
