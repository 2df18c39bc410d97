"""Dirichlet learning, and what one more count is expected to teach."""

import jax.numpy as jnp
from jaxtyping import Array, Float

from aif_jax.kernels.arrays import total
from aif_jax.kernels.information import PROBABILITY_FLOOR, PerAgent

Counts = Float[Array, "category *columns"]


def learn(
    gained: Counts, happened: Counts, prior: Counts, rate: PerAgent, forgetting: PerAgent
) -> Counts:
    """Return the counts gained over the prior: faded, plus what happened. Zeros stay zero.

    Gains are kept apart from the prior, so that one count registers beside 1e8 in float32.
    """
    axes = range(gained.ndim - rate.ndim)
    kept, weight = jnp.expand_dims(1 - forgetting, axes), jnp.expand_dims(rate, axes)
    return kept * gained + jnp.where(prior > 0, weight * happened, 0.0)


def novelty(counts: Counts) -> Counts:
    """Return KL[Dir(a + one count here) ‖ Dir(a)] for each cell, and 0 where the count is 0."""
    gain = _digamma_excess(counts) - _digamma_excess(total(counts))[None]
    return jnp.where(counts > 0, gain, 0.0)


def _digamma_excess(count: Array) -> Array:
    """Return ψ(a + 1) - ln a, without the cancellation that loses it at large counts."""
    a = jnp.maximum(count, PROBABILITY_FLOOR**0.5)
    r = 1 / (a + 3)
    series = r * (1 / 2 - r * (1 / 12 - r**2 * (1 / 120 - r**2 / 252)))
    return series + jnp.log1p(3 / a) - 1 / (a + 1) - 1 / (a + 2) - r
