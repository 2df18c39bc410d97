"""Categorical draws from one uniform number each."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from aif_jax.kernels.arrays import SHORT_AXIS, stored, total


def thresholds(weights: Float[Array, "category *batch"]) -> Float[Array, "category-1 *batch"]:
    """Return the cumulative probabilities that divide [0, 1) among the categories.

    Dividing by the last partial sum puts the thresholds of trailing zeros at exactly 1.
    """
    if len(weights) > SHORT_AXIS:
        sums = jax.lax.scan(lambda sum_, row: (sum_ + row, sum_ + row), weights[0] * 0, weights)[1]
    else:
        rows = list(weights)
        sums = jnp.stack([sum(rows[1 : end + 1], rows[0]) for end in range(len(rows))])
    return jnp.where(sums[:-1] < sums[-1:], sums[:-1] / sums[-1:], 1.0)


def draw(
    limits: Float[Array, "limit *#batch"], uniform: Float[Array, " *batch"]
) -> Int[Array, " *batch"]:
    """Return the category whose interval among `thresholds` holds `uniform`, from [0, 1)."""
    return stored(total((uniform[None] >= limits).astype(jnp.int32)).astype(jnp.int32))
