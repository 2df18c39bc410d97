"""Sums, products and look-ups over leading axes, in the forms that XLA compiles well.

The batch axes of all arguments have one rank and broadcast. Keeping them last lets one vector
instruction serve many agents, however few states a table has.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, Shaped

# LLVM unrolls a sum up to about this long, and only then vectorises the batch around it.
SHORT_AXIS = 16
# From about this size, a library's matrix product beats a loop.
MATRIX_AXIS = 32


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
    if size <= 4 * SHORT_AXIS:
        ends = np.linspace(0, size, -(-size // SHORT_AXIS) + 1).astype(int)
        parts = [reduce(terms[start:stop], axis=0) for start, stop in itertools.pairwise(ends)]
        return functools.reduce(combine, parts)
    group = min(range(SHORT_AXIS, SHORT_AXIS // 2, -1), key=lambda n: size % n)
    even = size - size % group
    grouped = stored(reduce(terms[:even].reshape(group, -1, *terms.shape[1:]), axis=0))
    folded = _fold(grouped, reduce, combine)
    return combine(folded, reduce(terms[even:], axis=0)) if even < size else folded


def merge_leading(array: Shaped[Array, "..."], axes: int) -> Shaped[Array, "merged *batch"]:
    """Flatten the first `axes` axes into one."""
    return array.reshape(-1, *array.shape[axes:])


def contract(
    table: Float[Array, "row column *#batch"], vector: Float[Array, "column *#batch"]
) -> Float[Array, "row *batch"]:
    """Return Σ_j table[i, j] vector[j]."""
    rows, columns, *batch = table.shape
    is_shared = batch[-1:] == [1] and are_apart(batch, vector.shape[1:])
    if is_shared and min(rows * math.prod(batch), columns) >= MATRIX_AXIS:
        # One matrix product serves all agents.
        matrix = jnp.moveaxis(table, 1, -1).reshape(-1, columns)
        product = jnp.tensordot(matrix, vector, 1, precision="highest")
        return interleave(product.reshape(rows, *batch, *vector.shape[1:]), 1)
    return total(jnp.moveaxis(table, 1, 0) * vector[:, None])


def are_apart(first: Sequence[int], second: Sequence[int]) -> bool:
    """Say whether two batch shapes never both vary along one axis."""
    return all(1 in sizes for sizes in zip(first, second, strict=True))


def interleave(array: Array, leading: int) -> Array:
    """Merge (*leading, *batch, *batch) into (*leading, *batch), where the batches are apart."""
    rank = (array.ndim - leading) // 2
    pairs = [(leading + axis, leading + rank + axis) for axis in range(rank)]
    sizes = [array.shape[first] * array.shape[second] for first, second in pairs]
    paired = array.transpose(*range(leading), *itertools.chain(*pairs))
    return paired.reshape(*array.shape[:leading], *sizes)


def average(
    table: Float[Array, "*axes"],
    beliefs: Sequence[Float[Array, "_state *#batch"]],
    keep: bool = True,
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
        table = result.reshape(*kept, *result.shape[1:])
        table = stored(table) if remaining or keep else table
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


def pick(table: Float[Array, "*axes"], index: Int[Array, " *#batch"], axis: int = 0) -> Array:
    """Return the slice of a finite table at each agent's own index along `axis`."""
    size = table.shape[axis]
    if size == 1:
        return table.squeeze(axis)
    if size <= 2 * SHORT_AXIS:
        # Multiplying by 0 or 1 is exact, and vectorises where a gather would not.
        options = jnp.moveaxis(table, axis, 0)
        indicator = stored(one_hot(index, size))
        return stored(
            total(options * jnp.expand_dims(indicator, range(1, table.ndim - index.ndim)))
        )
    taken = jnp.take_along_axis(table, _like(index, table), axis, mode="promise_in_bounds")
    return stored(taken.squeeze(axis))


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
