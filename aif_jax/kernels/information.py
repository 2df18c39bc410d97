"""Logarithms, normalisation and information measures, in nats."""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from aif_jax.kernels.arrays import largest, stored, total
from aif_jax.kernels.elementary import exp_of_negative, log_of_positive

PROBABILITY_FLOOR = 1e-30
"""Logarithms are taken of at least this, which keeps values and gradients finite."""
LOG_FLOOR = math.log(PROBABILITY_FLOOR)

Distribution = Float[Array, "category *#batch"]
PerAgent = Float[Array, " *#batch"]


@jax.custom_jvp
def safe_log(probability: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """Return ln max(p, 1e-30)."""
    return stored(log_of_positive(jnp.maximum(probability, PROBABILITY_FLOOR)))


@jax.custom_jvp
def softmax(logits: Distribution) -> tuple[Distribution, Distribution, PerAgent]:
    """Return p = exp(x) / Z, ln p and ln Z."""
    peak = stored(largest(logits))
    shifted = logits - peak[None]
    weights = stored(exp_of_negative(shifted))
    scale = stored(1 / total(weights))
    log_scale = stored(log_of_positive(scale))
    return stored(weights * scale[None]), shifted + log_scale[None], peak - log_scale


# Autodiff gives the same derivatives as these two rules, in more operations.
safe_log.defjvps(
    lambda tangent, _, p: tangent * (p > PROBABILITY_FLOOR) / jnp.maximum(p, PROBABILITY_FLOOR)
)


@softmax.defjvp
def _softmax_jvp(primals: tuple[Distribution], tangents: tuple[Distribution]) -> Any:
    found, (change,) = softmax(*primals), tangents
    mean = total(found[0] * change)
    centred = change - mean[None]
    return found, (found[0] * centred, centred, mean)


def normalise(weights: Distribution) -> Distribution:
    """Scale weights to sum to 1. Zeros stay zero."""
    return weights * stored(1 / jnp.maximum(total(weights), PROBABILITY_FLOOR))[None]


def surprise(probability: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """Return -ln p."""
    return -safe_log(probability)


def cross_entropy(p: Distribution, q: Distribution) -> PerAgent:
    """Return H[p, q] = -Σ p ln q."""
    return total(p * surprise(q))


def entropy(p: Distribution) -> PerAgent:
    """Return H[p] = -Σ p ln p."""
    return cross_entropy(p, p)


def kl_divergence(q: Distribution, p: Distribution) -> PerAgent:
    """Return KL[q ‖ p] = Σ q (ln q - ln p)."""
    return kl_from_logs(q, safe_log(q), safe_log(p))


def kl_from_logs(q: Distribution, log_q: Distribution, log_p: Distribution) -> PerAgent:
    """Return KL[q ‖ p] where the logarithms are at hand. Rounding never takes it below 0."""
    return jnp.maximum(total(q * (log_q - log_p)), 0.0)
