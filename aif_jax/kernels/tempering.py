"""What a precision does to a table."""

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, Float

from aif_jax.kernels.information import LOG_FLOOR, safe_log, softmax

TEMPERING_FLOOR = -16.0
"""As in SPM, a tempered table's entries are first raised to e⁻¹⁶, so that γ = 0 flattens it."""


class Categorical(eqx.Module):
    """A table whose columns are distributions over its first axis."""

    probabilities: Float[Array, "category *columns"]
    log: Float[Array, "category *columns"]


def untempered(table: Float[Array, "category *columns"]) -> Categorical:
    """Return the table as it is, with its zeros."""
    return Categorical(table, safe_log(table))


def floored_log(table: Float[Array, "category *columns"]) -> Float[Array, "category *columns"]:
    """Return the ln A that a precision multiplies."""
    return jnp.maximum(safe_log(table), TEMPERING_FLOOR)


def temper(log_table: Float[Array, "category *columns"], gamma: Float[Array, "..."]) -> Categorical:
    """Return softmax(γ ln A) over the first axis. `gamma` spans the trailing batch axes."""
    probabilities, log, _ = softmax(
        jnp.expand_dims(gamma, range(log_table.ndim - gamma.ndim)) * log_table
    )
    return Categorical(probabilities, log)


def temper_probabilities(
    table: Float[Array, "category *columns"], gamma: Float[Array, "..."]
) -> Categorical:
    """Return Ā = softmax(γ ln A), with both floors applied."""
    tempered = temper(floored_log(table), gamma)
    return Categorical(tempered.probabilities, jnp.maximum(tempered.log, LOG_FLOOR))
